"""The one table of what differs between kinds of model, by the extractor that the manifest names."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import cast

from signkiosk.extractors.backbone import Backbone
from signkiosk.extractors.pixels import Pixels
from signkiosk.head import Prediction
from signkiosk.manifest import ExtractorName
from signkiosk.modelfile import SPELLER, SPOTTER
from signkiosk.perception import HandPerception, Perception, PixelPerception
from signkiosk.readers import clips, poses
from signkiosk.readers.base import Reader, ReaderSetup
from signkiosk.readers.held_pose import HeldPoseReader
from signkiosk.readers.signs import SignReader
from signkiosk.readers.spelling import SpellingReader
from signkiosk.readers.spelt_files import predict_spelt
from signkiosk.readers.spotted import SpottedSignReader
from signkiosk.sessions import Graphs


@dataclass(frozen=True, kw_only=True)
class ModelKind:
    """How a model file is run."""

    perception: Callable[[Graphs], Perception]
    reader: Callable[[ReaderSetup], Reader]
    """Makes the reader of a stream's step."""
    predict_file: Callable[[ReaderSetup, Path, int], Prediction] = clips.predict_whole
    """The last argument is the number of guesses."""
    reads_clips: bool = False
    """Whether its signs move. If not, it reads pictures, and its labels may be an alphabet."""
    tracks_hands: bool = False
    guide_box: bool = False
    """Whether a stream shows it only a box, which the hand must fill."""


def _sign_reader(setup: ReaderSetup) -> Reader:
    return SpottedSignReader(setup) if SPOTTER in setup.manifest.graphs else SignReader(setup, poses.MotionPoses())


def _letter_reader(setup: ReaderSetup) -> Reader:
    return SpellingReader(setup) if SPELLER in setup.manifest.graphs else HeldPoseReader(setup, poses.HandshapePoses())


_TRACKED_LETTERS = ModelKind(
    perception=HandPerception,
    reader=_letter_reader,
    predict_file=partial(predict_spelt, _letter_reader),
    tracks_hands=True,
)
_TRACKED_SIGNS = ModelKind(
    perception=HandPerception,
    reader=_sign_reader,
    predict_file=partial(clips.predict_signs, _sign_reader),
    reads_clips=True,
    tracks_hands=True,
)

KINDS: dict[ExtractorName, ModelKind] = {
    "handshape": _TRACKED_LETTERS,
    "letters": _TRACKED_LETTERS,
    "motion": _TRACKED_SIGNS,
    "signs": _TRACKED_SIGNS,
    "hand_crops": _TRACKED_SIGNS,
    "pixels": ModelKind(
        perception=PixelPerception,
        reader=lambda setup: HeldPoseReader(setup, poses.CloseUpPoses(cast(Pixels, setup.extractor))),
        guide_box=True,
    ),
    "backbone": ModelKind(
        perception=PixelPerception,
        reader=lambda setup: SignReader(setup, poses.WholeFramePoses(cast(Backbone, setup.extractor))),
        reads_clips=True,
    ),
}
