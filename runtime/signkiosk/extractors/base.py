"""The contract between an extractor, the runtime and training."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import ClassVar

from signkiosk.arrays import Array, Box, Inputs, Picture
from signkiosk.errors import InputError
from signkiosk.manifest import TrackerName
from signkiosk.media.clips import WHOLE, Frame, read_frames
from signkiosk.media.pacing import Pacer
from signkiosk.media.pictures import read_picture
from signkiosk.sessions import Graphs
from signkiosk.tracking.landmarks import FULL, SMALL


class Extractor(ABC):
    """Turns media into an observation, the costly step that training caches, and that into a head's inputs."""

    graph_names: ClassVar[tuple[str, ...]] = ()
    """The pretrained graphs that it runs."""
    settings: ClassVar[dict[str, float | str]]
    """Its constants, for the manifest."""
    hint: ClassVar[str | None] = None
    """What to tell a user who got "no sign"."""

    def __init__(self, graphs: Graphs) -> None:
        self.graphs = graphs

    @classmethod
    def graphs_for(cls, tracker: TrackerName) -> tuple[str, ...]:
        """`graph_names`, and the small hand network if it tracks hands with the tuned tracker."""
        return (*cls.graph_names, SMALL) if tracker == "tuned" and FULL in cls.graph_names else cls.graph_names

    @abstractmethod
    def observe_file(self, path: Path, box: Box | None = None, span: tuple[float, float] = WHOLE) -> Array:
        """`box` is a picture's hand box, and `span` the seconds of a clip to read."""

    @staticmethod
    def sees_hand(observation: Array) -> bool:
        """False if it looked for hands and found none. Such an observation is "no sign", and is not encoded."""
        return True

    @staticmethod
    @abstractmethod
    def encode(observation: Array) -> Inputs:
        """A test-time augmentation batch of one observation, whose logits are averaged."""


class PictureExtractor(Extractor):
    """Observes one picture."""

    enough_pixels: ClassVar[int]
    """The length of a picture's shorter side past which more detail does not help."""
    needs_close_up: ClassVar[bool] = False
    """Whether the hand must fill the picture."""

    def read(self, path: Path, box: Box | None = None) -> Picture:
        """The picture, cut to the hand's box if there is one and this extractor needs a close-up."""
        if box is None or not self.needs_close_up:
            return read_picture(path, self.enough_pixels)
        left, top, right, bottom = box
        close_up = read_picture(path)[top:bottom, left:right]
        if not close_up.size:
            raise InputError(path, f"the hand box {box} lies outside the picture")
        return close_up

    def observe_file(self, path: Path, box: Box | None = None, span: tuple[float, float] = WHOLE) -> Array:
        return self.observe(self.read(path, box))

    @abstractmethod
    def observe(self, picture: Picture) -> Array: ...

    def observe_until(self, picture: Picture, is_clear: Callable[[Array], bool]) -> Array:
        """`observe`, which may stop at a quicker, rougher observation that `is_clear`."""
        return self.observe(picture)

    def second_look(self, picture: Picture, observation: Array) -> Array | None:
        """Another observation that errs in other ways, if this one is not to be trusted alone."""
        return None


class ClipExtractor(Extractor):
    """Observes a clip's frames."""

    rate: ClassVar[float]
    """How many frames a second it looks at."""

    def read(self, path: Path, span: tuple[float, float] = WHOLE) -> Iterable[Frame]:
        return read_frames(path, span, Pacer(self.rate).due)

    def observe_file(self, path: Path, box: Box | None = None, span: tuple[float, float] = WHOLE) -> Array:
        return self.observe(self.read(path, span))

    @abstractmethod
    def observe(self, frames: Iterable[Frame]) -> Array: ...
