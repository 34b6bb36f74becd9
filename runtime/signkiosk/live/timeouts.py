"""The times that an application may change."""

from dataclasses import asdict, dataclass

from signkiosk.errors import UsageError


@dataclass(frozen=True)
class Timeouts:
    """In seconds."""

    word_pause: float = 3.0
    """Without a letter, an undo or a pick for this long, a word is finished."""
    unfinished_pause: float = 8.0
    """The same, while choices are on the screen or a number lacks digits."""
    arrive_after: float = 1.0
    """Somebody who is there for this long has arrived. A sign makes it sooner."""
    leave_after: float = 4.0
    """A visitor who is not seen for this long has left."""

    def __post_init__(self) -> None:
        for name, seconds in asdict(self).items():
            if not (isinstance(seconds, int | float) and seconds > 0):
                raise UsageError(f"{name} must be a number of seconds over 0, not {seconds!r}")
