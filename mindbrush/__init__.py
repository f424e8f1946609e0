"""The Mind-Brush engine: think, research, then create. It does not import ComfyUI."""

__version__ = "0.1.0"


def __getattr__(name: str) -> object:
    """`think` and `run`, imported on first use."""
    if name not in ("think", "run"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import api

    return getattr(api, name)
