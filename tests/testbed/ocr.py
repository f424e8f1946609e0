"""Reading lettering back from pixels."""

import functools

import numpy as np


@functools.cache
def _reader():
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "Global.use_cls": False})


def read(image, one_line=False):
    """All text in the picture, without spaces, which the reader places unreliably."""
    result = _reader()(np.asarray(image.convert("RGB"))[..., ::-1], use_det=not one_line)
    return "".join(result.txts or ()).replace(" ", "")


def read_line(rendering):
    """The one line of lettering in a rendering."""
    return read(rendering.image.crop(rendering.overlay.getbbox()), one_line=True)
