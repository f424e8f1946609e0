"""The error of calculations and layouts."""


class ExactError(ValueError):
    """A calculation or a layout cannot be used. The message is shown to the model, so that it can do better."""
