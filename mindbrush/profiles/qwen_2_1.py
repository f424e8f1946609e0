"""Qwen-Image-2.1, which draws and edits with one model."""

from .base import Profile

QWEN_2_1 = Profile(name="qwen-2.1", slots=10, picture_name="<image{}>")
