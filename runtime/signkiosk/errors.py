"""Errors that a caller can act on. Each message is one line."""

from os import PathLike


class SignkioskError(Exception):
    """The base of every error that signkiosk raises on purpose."""


class UsageError(SignkioskError, ValueError):
    """The call itself is wrong: an unknown label, or settings that do not go together."""


class SetupError(SignkioskError):
    """This machine lacks a package, a download or a device. The message gives the remedy."""


class SourceError(SignkioskError):
    """Something is wrong with one file, folder, array or camera."""

    def __init__(self, source: str | PathLike[str], cause: str) -> None:
        super().__init__(source, cause)
        self.source = str(source)
        self.cause = " ".join(cause.split())

    def __str__(self) -> str:
        return f"{self.source}: {self.cause}"


class InputError(SourceError):
    """A picture, clip, array or camera cannot be read."""


class ModelError(SourceError):
    """A model file cannot be loaded or written."""


class DataError(SourceError):
    """A data set or a run folder cannot be used."""
