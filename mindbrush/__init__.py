"""The Mind-Brush engine: think, research, then create. It does not import ComfyUI."""

__version__ = "0.1.0"
