"""What the visitor's screen shows."""

from typing import Literal, NamedTuple

from signkiosk.live.events import Reason
from signkiosk.readers.step import StepKind

type CameraState = Literal["waiting", "ok", "lost"]


class State(NamedTuple):
    """All that the visitor's screen may show. It never holds an entry of a list."""

    camera: CameraState
    present: bool
    transcript: str
    choices: tuple[str, ...]
    """The guesses that the visitor may pick from."""
    reason: Reason | None
    """Why the last attempt was not understood."""
    step: StepKind
    prompt: str
    menu: tuple[str, ...]
    digits: int
    spelling: bool
    """Whether signs are letters, which join into a word."""
    paused: bool
