"""Text in its real encoding, which is not always the one that it claims."""

import codecs
import re

_MARKS = (
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# As browsers read these labels: pages use the wider set under the narrower name.
_WIDER = {"gb2312": "gb18030", "gbk": "gb18030", "shift_jis": "cp932", "euc_kr": "cp949", "iso8859-1": "cp1252"}
_CHARSET = re.compile(r"charset\s*=\s*[\"']?([\w-]{1,30})", re.IGNORECASE)


def decode_text(data: bytes, content_type: str = "") -> str:
    """By byte-order mark; else as UTF-8 if it is valid as such; else as declared; else by detection."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, "replace")
    if data[:200].count(0) > len(data[:200]) // 4:  # UTF-16 without its mark
        return data.decode("utf-16-be" if data[0] == 0 else "utf-16-le", "replace")
    # The page's own claim comes first: many servers say ISO-8859-1 of everything.
    for label in ("utf-8", *_CHARSET.findall(data[:4096].decode("latin-1")), *_CHARSET.findall(content_type)):
        try:
            name = codecs.lookup(label).name
            text = data.decode(_WIDER.get(name, name), "replace")
        except (LookupError, ValueError):
            continue
        if text.count("\ufffd") * 20 <= len(text) - len(text.encode("ascii", "ignore")):  # a stray byte is forgiven
            return text.encode("utf-8", "replace").decode()
    return _detect(data)


def _detect(data: bytes) -> str:
    import charset_normalizer

    if _is_common_chinese(data):
        return data.decode("gb18030", "replace")
    western = data.decode("cp1252", "replace")
    # A few accents amid ASCII: detection cannot tell the Latin code pages apart, and this is the commonest.
    if "\ufffd" not in western and not re.search(r"[^\x00-\x7f]{4}", western):
        return western
    guess = charset_normalizer.from_bytes(
        data,
        cp_isolation=["gb18030", "big5", "cp932", "euc_jp", "euc_kr", "cp1251", "koi8_r", "cp1253", "cp1256", "cp874"],
    ).best()
    return str(guess) if guess else western


def _is_common_chinese(data: bytes) -> bool:
    """Detection takes a few words of GBK for Korean. Its everyday characters and punctuation lie in known rows."""
    pairs = re.findall(rb"(?s)[\x80-\xff].?", data[:20_000])
    common = [pair for pair in pairs if re.fullmatch(rb"[\xa1\xa3\xb0-\xd7][\xa1-\xfe]", pair)]
    korean = len(common) > 7 and max(common) < b"\xc9"  # where Hangul ends
    inside_words = len(re.findall(rb"[A-Z][\xc0-\xdf]{2}[A-Z]", data[:20_000]))  # as in Portuguese capitals
    return len(common) - inside_words > 0.7 * len(pairs) and not korean
