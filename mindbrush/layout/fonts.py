"""The fonts that lettering can use: the pack's own, the system's, and those in the user's library."""

import contextlib
import functools
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from ..support.text import fold

_SANS = "Source Sans Pro"
_SERIF = "Libertinus Serif"  # built into Typst
# What Linux, Windows and macOS bring for each language.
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
_SYMBOLS = "DejaVu Sans"  # Matplotlib brings it, and it has Arabic and Hebrew too


class FontBook:
    def __init__(self, library_fonts: Sequence[Path] = ()) -> None:
        import font_source_sans_pro
        import matplotlib
        import typst

        folders = {str(file.parent) for file in library_fonts}
        folders.add(font_source_sans_pro.font_directory)
        folders.add(str(Path(matplotlib.get_data_path(), "fonts", "ttf")))
        self.typst_fonts = typst.Fonts(font_paths=sorted(folders))
        self._faces = self.typst_fonts.fonts()
        self._families = {_plain(face.family): face.family for face in self._faces}
        self._families |= {"sans": _SANS, "sansserif": _SANS, "serif": _SERIF}
        self._has_glyph: dict[str, bool] = {}
        own = set(library_fonts)
        self.library_families = sorted({face.family for face in self._faces if face.path and Path(face.path) in own})

    def family(self, name: str) -> str | None:
        """The family that a name such as "Roboto Slab Bold" means, or None if it is not on this machine."""
        words = name.replace("-", " ").split()
        for count in range(len(words), 0, -1):
            if found := self._families.get(_plain("".join(words[:count]))):
                return found
        return None

    def stack(self, name: str, language: str) -> list[str]:
        """The families in which each character is looked for, in order."""
        others = [family for families in _HAN.values() for family in families]
        first = self.family(name) or _SANS
        serifs = _HAN_SERIF[language] if first == _SERIF else ()
        wanted = [first, _SANS, *serifs, *_HAN[language], *others, *_ARABIC, _SYMBOLS]
        return [family for family in dict.fromkeys(wanted) if _plain(family) in self._families]

    def missing(self, text: str) -> str:
        """The characters of the text that no font has."""
        visible = [character for character in dict.fromkeys(text) if _is_drawn(character)]
        unknown = {character for character in visible if character not in self._has_glyph}
        found = self._find(unknown)
        self._has_glyph |= {character: character in found for character in unknown}
        return "".join(character for character in visible if not self._has_glyph[character])

    def _find(self, characters: set[str]) -> set[str]:
        from matplotlib.ft2font import FT2Font

        likely = self.stack("", "zh")
        faces = sorted(self._faces, key=lambda face: face.family not in likely)
        found: set[str] = set()
        # The last-resort fonts of macOS and Matplotlib have a placeholder for every character.
        for path in dict.fromkeys(face.path for face in faces if face.path and "lastresort" not in _plain(face.family)):
            if found == characters:
                break
            with contextlib.suppress(RuntimeError, OSError):
                font = FT2Font(path)
                found |= {character for character in characters if font.get_char_index(ord(character))}
        return found


def font_book(library_fonts: Sequence[Path] = ()) -> FontBook:
    """The book is made again only when one of these files has changed."""
    return _font_book(tuple((file, file.stat().st_mtime_ns) for file in sorted(library_fonts) if file.exists()))


@functools.lru_cache(maxsize=2)
def _font_book(stamped_files: tuple[tuple[Path, int], ...]) -> FontBook:
    return FontBook([file for file, _ in stamped_files])


def _plain(name: str) -> str:
    return fold(name).replace(" ", "")


def _is_drawn(character: str) -> bool:
    """Every font has ASCII. Spaces, joiners and variation selectors need no glyph."""
    is_selector = "\ufe00" <= character <= "\ufe0f"
    return not (character.isascii() or is_selector or unicodedata.category(character) in ("Zs", "Zl", "Zp", "Cf", "Cc"))
