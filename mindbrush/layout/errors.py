"""Why a part of a layout cannot be drawn. The messages are shown to the model, so that it can do better."""

from ..exact.errors import ExactError


class LayoutError(ExactError):
    """An element is invalid."""


class NoRoomError(LayoutError):
    """An element does not fit its box at this size of text."""

    def __init__(
        self, message: str = "it does not fit its box at a legible size; shorten it or enlarge the box"
    ) -> None:
        super().__init__(message)
