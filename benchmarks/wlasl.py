"""WLASL's clips for the sign encoder: `wlasl2000`'s landmarks with `wlasl100`'s videos, and who may train on which."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from benchmarks.common import DATA, data_set
from benchmarks.training import WORKERS
from signkiosk.arrays import Array
from signkiosk.directions import unit
from signkiosk.extractors.motion import Motion
from signkiosk_train import splits
from signkiosk_train.dictionary.landmark_set import read_landmark_set
from signkiosk_train.dictionary.takes import Take, TakePool
from signkiosk_train.observations import Observations
from signkiosk_train.recipes import RECIPES
from signkiosk_train.survey import Item, survey

SAME_VIDEO_COSINE = 0.98
"""Between two clips' paths. WLASL files one video under several glosses, sometimes cut or encoded anew."""


@dataclass(frozen=True, eq=False)
class Clip:
    origin: str
    video_id: str
    gloss: str
    signer: str
    split: str
    records: Callable[[], Array]
    takes: list[Take]
    """As the runtime sees it, then in a mirror if there is a video. Empty if no hand was seen."""
    item: Item | None = None
    fold: str | None = None
    """For `wlasl100`, the fold by signer that holds it out."""


@cache
def videos() -> list[Clip]:
    """`wlasl100`, through our tracker."""
    items = survey(data_set("wlasl100"), RECIPES["words"], WORKERS).items
    folds = {index: fold.name for fold in splits.plan(items, "signer", 5, 0) for index in fold.held_out}
    return [
        Clip(
            "wlasl100", item.sample.path.stem, item.sample.label, item.sample.signer, item.sample.part,
            partial(_observed, item.observations), _takes(Observations([item.observations])[0]), item, folds[index],
        )
        for index, item in enumerate(items)
    ]  # fmt: skip


@cache
def landmarks() -> list[Clip]:
    """`wlasl2000`, through MediaPipe's."""
    clips = read_landmark_set(DATA / "wlasl2000")
    return [Clip("wlasl2000", *clip[:4], clip.records, _takes([clip.records()])) for clip in clips]


def words() -> list[str]:
    """WLASL-100's glosses."""
    return sorted({clip.gloss for clip in videos()})


def left_out() -> list[str]:
    """The glosses that the `open-set` encoder and the spotter never see."""
    return words()[2::5]


@cache
def training_clips(name: str) -> list[Clip]:
    """Of one of the encoders. No clip that may score it is among them, nor any duplicate."""
    clips, unknown = videos() + landmarks(), set(left_out())
    signers = {clip.signer for clip in videos() if clip.fold == name}

    def is_held_out(clip: Clip) -> bool:
        if signers:
            return clip.signer in signers
        return clip.split == "test" if name == "final" else clip.split != "train" or clip.gloss in unknown

    groups = _duplicate_groups()
    barred = {groups[clip] for clip in clips if is_held_out(clip)}
    return [
        clip for clip in (landmarks() if name == "landmarks" else clips) if clip.takes and groups[clip] not in barred
    ]


@cache
def _duplicate_groups() -> dict[Clip, int]:
    """Clips share a number if they have one id, one file, or the same path of the leading hand."""
    clips = videos() + landmarks()
    seen = np.array([index for index, clip in enumerate(clips) if clip.takes])
    pool = TakePool([clips[index].takes[0] for index in seen])
    points = pool.at(np.arange(len(seen)), np.linspace(*pool.spans.T, 16).T, pool.left_leads > 0)[0][:, :, 0, ::4, :2]
    paths = unit((points - points.mean((1, 2), keepdims=True)).reshape(len(seen), -1))
    pairs = [
        seen[np.argwhere(paths[first : first + 1000] @ paths[first:].T > SAME_VIDEO_COSINE) + first]
        for first in range(0, len(seen), 1000)
    ]
    firsts: dict[str, int] = {}
    for index, clip in enumerate(clips):
        keys = [clip.video_id, *([clip.item.identity] if clip.item else [])]
        pairs.append([(firsts.setdefault(key, index), index) for key in keys])
    one, other = np.concatenate(pairs).T
    graph = coo_array((np.ones(len(one)), (one, other)), shape=(len(clips), len(clips)))
    return dict(zip(clips, connected_components(graph, directed=False)[1].tolist(), strict=True))


def _observed(file: Path) -> Array:
    return Observations([file])[0][0]


def _takes(copies: Array) -> list[Take]:
    return [Take.of(one) for one in copies if Motion.sees_hand(one)] if Motion.sees_hand(copies[0]) else []
