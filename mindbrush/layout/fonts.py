"""The fonts that lettering can use: the pack's own, the system's, and those in the user's library."""

import contextlib
import functools
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from ..support.text import fold

_SANS = "Source Sans Pro"
_SERIF = "Libertinus Serif"  # It is built into Typst.
# These come with Linux, Windows and macOS, for each language.
_HAN = {
    "zh": ("Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Hiragino Sans GB"),
    "ja": ("Noto Sans CJK JP", "Yu Gothic", "Meiryo", "Hiragino Sans"),
    "ko": ("Noto Sans CJK KR", "Malgun Gothic", "Apple SD Gothic Neo"),
}
_HAN_SERIF = {
    "zh": ("Noto Serif CJK SC", "SimSun", "Songti SC"),
    "ja": ("Noto Serif CJK JP", "Yu Mincho", "Hiragino Mincho ProN"),
    "ko": ("Noto Serif CJK KR", "Batang", "AppleMyungjo"),
}
_ARABIC = ("Noto Sans Arabic", "Segoe UI", "Geeza Pro")
_SYMBOLS = "DejaVu Sans"  # It comes with Matplotlib, and has Arabic and Hebrew too.
_INVISIBLE_CATEGORIES = ("Zs", "Zl", "Zp", "Cf", "Cc")  # These are Unicode's separators, format marks and controls.


class FontBook:
    """Finds font families by name, and knows which characters no font can draw."""

    def __init__(self, library_fonts: Sequence[Path] = ()) -> None:
        import font_source_sans_pro
        import matplotlib
        import typst

        font_folders = {str(file.parent) for file in library_fonts}
        font_folders.add(font_source_sans_pro.font_directory)
        font_folders.add(str(Path(matplotlib.get_data_path(), "fonts", "ttf")))
        self.typst_fonts = typst.Fonts(font_paths=sorted(font_folders))
        self._faces = self.typst_fonts.fonts()
        self._families = {_lookup_key(face.family): face.family for face in self._faces}
        self._families |= {"sans": _SANS, "sansserif": _SANS, "serif": _SERIF}
        self._has_glyph: dict[str, bool] = {}
        library_files = set(library_fonts)
        library_faces = [face for face in self._faces if face.path and Path(face.path) in library_files]
        self.library_families = sorted({face.family for face in library_faces})

    def family(self, name: str) -> str | None:
        """Return the family that a name such as "Roboto Slab Bold" means, or None if it is not on this machine."""
        words = name.replace("-", " ").split()
        for count in range(len(words), 0, -1):
            key = _lookup_key("".join(words[:count]))
            if key in self._families:
                return self._families[key]
        return None

    def stack(self, name: str, language: str) -> list[str]:
        """Return the families in which each character is looked for, in order."""
        first = self.family(name) or _SANS
        wanted = [first, _SANS]
        if first == _SERIF:
            wanted += _HAN_SERIF[language]
        wanted += _HAN[language]
        for families in _HAN.values():
            wanted += families
        wanted += [*_ARABIC, _SYMBOLS]
        without_repeats = list(dict.fromkeys(wanted))
        return [family for family in without_repeats if _lookup_key(family) in self._families]

    def missing(self, text: str) -> str:
        """Return the characters of the text that no font has."""
        without_repeats = list(dict.fromkeys(text))
        visible = [character for character in without_repeats if _needs_special_glyph(character)]
        unknown = {character for character in visible if character not in self._has_glyph}
        found = self._find_drawable(unknown)
        self._has_glyph |= {character: character in found for character in unknown}
        return "".join(character for character in visible if not self._has_glyph[character])

    def _find_drawable(self, characters: set[str]) -> set[str]:
        """Return those of the characters that some font has."""
        from matplotlib.ft2font import FT2Font

        found: set[str] = set()
        for path in self._files_to_search():
            if found == characters:
                break
            with contextlib.suppress(RuntimeError, OSError):
                font = FT2Font(path)
                found |= {character for character in characters if font.get_char_index(ord(character))}
        return found

    def _files_to_search(self) -> list[str]:
        """Return each font file once, with the usual families first."""
        usual = self.stack(_SANS, language="zh")
        # The last-resort fonts of macOS and Matplotlib have a placeholder for every character.
        faces = [face for face in self._faces if "lastresort" not in _lookup_key(face.family)]
        faces.sort(key=lambda face: face.family not in usual)
        return list(dict.fromkeys(face.path for face in faces if face.path))


def font_book(library_fonts: Sequence[Path] = ()) -> FontBook:
    """Return a cached book. It is made again only when one of these files has changed."""
    files = [file for file in sorted(library_fonts) if file.exists()]
    stamped_files = tuple((file, file.stat().st_mtime_ns) for file in files)
    return _cached_font_book(stamped_files)


@functools.lru_cache(maxsize=2)
def _cached_font_book(stamped_files: tuple[tuple[Path, int], ...]) -> FontBook:
    return FontBook([file for file, _ in stamped_files])


def _lookup_key(name: str) -> str:
    return fold(name).replace(" ", "")


def _needs_special_glyph(character: str) -> bool:
    """Return whether a font may lack this character.

    Every font has ASCII. Spaces, joiners and variation selectors need no glyph.
    """
    is_selector = "\ufe00" <= character <= "\ufe0f"
    is_invisible = unicodedata.category(character) in _INVISIBLE_CATEGORIES
    return not (character.isascii() or is_selector or is_invisible)
