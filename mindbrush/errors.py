"""Errors that a user can act on. Each message says what happened and what to do."""


class MindBrushError(Exception):
    """Base of every error that is shown to the user without a traceback."""


class InputError(MindBrushError):
    """A request, picture, option or stored state cannot be used."""


class SettingsError(MindBrushError):
    """The settings file or an environment variable cannot be used."""


class ModelError(MindBrushError):
    """The language model failed. This stops the run."""


class SourceError(MindBrushError):
    """A source, page or picture failed. This becomes a warning, and the others go on."""

    def __init__(self, message: str, *, permanent: bool = False) -> None:
        super().__init__(message)
        self.permanent = permanent
        """Asking again will not help, as with a missing page or an oversized picture."""


class NoAnswerError(SourceError):
    """A source could not answer this query, but may answer others."""


class NotSentError(SourceError):
    """No connection was made, so the service has surely done nothing."""


class GeneratorError(MindBrushError):
    """A generator cannot draw."""


class UnreachableError(GeneratorError):
    """The generator's server is gone, so the same job may succeed elsewhere or later."""


class OutputError(MindBrushError):
    """A result cannot be written."""
