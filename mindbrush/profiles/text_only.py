"""Any model that takes no pictures, such as Stable Diffusion XL."""

from .base import Profile

TEXT_ONLY = Profile(name="text-only", slots=0)
