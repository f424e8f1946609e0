"""Text in its real encoding, which is not always the one that it claims."""


def decode_text(data: bytes) -> str:
    """Return the text. chardet reads byte-order marks and HTML charset declarations, and otherwise guesses."""
    import chardet

    detected = chardet.detect(
        data,
        # With the Mac and DOS code pages as candidates, a short Windows text is often taken for one of them.
        encoding_era=chardet.EncodingEra.MODERN_WEB | chardet.EncodingEra.LEGACY_ISO,
        prefer_superset=True,  # As in browsers, a page that declares ISO-8859-1 is read as Windows-1252.
        compat_names=False,
        max_bytes=len(data) + 1,  # The first accent of a long file may be in its last line.
    )
    encoding = detected["encoding"] or "utf-8"  # None is detected for binary data.
    return data.decode(encoding, "replace")
