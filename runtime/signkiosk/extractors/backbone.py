"""The video paper's input: MobileNetV2 features of whole frames, spread evenly over the clip."""

from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from signkiosk.arrays import Array, Inputs, Picture
from signkiosk.extractors.base import ClipExtractor
from signkiosk.media.clips import Frame
from signkiosk.media.scaling import resize
from signkiosk.parallel import in_order

SIZE, STEPS, WIDTH = 224, 20, 1280
_MAX_KEPT = 8 * STEPS


class Backbone(ClipExtractor):
    """The extractor of `words-paper`."""

    graph_names = ("mobilenet",)
    rate = 30
    settings: ClassVar = {"size": SIZE, "order": "BGR", "steps": STEPS}

    def observe(self, frames: Iterable[Frame]) -> Array:
        """(20, 1280) float32."""
        return self.embed(pick(frames))

    def embed(self, pictures: list[Picture]) -> Array:
        """(n, 1280) float32 from n pictures of 224x224."""

        def run(batch: Array) -> Array:
            return self.graphs.run("mobilenet", {"pixels": batch})[0]

        # A GPU wants one batch. On a CPU a single frame stays in its core's cache, and is faster.
        batches = [np.stack(pictures)] if self.graphs.on_gpu else [picture[None] for picture in pictures]
        return np.concatenate(list(in_order(run, batches, self.graphs)))

    @staticmethod
    def encode(observation: Array) -> Inputs:
        return {"frames": observation[None]}


def pick(frames: Iterable[Frame]) -> list[Picture]:
    """20 pictures of 224x224. The clip's length is not known ahead, so what is kept is thinned as it grows."""
    kept: list[Frame] = []
    stride = 1
    for index, (picture, time) in enumerate(frames):
        if index % stride == 0:
            kept.append(Frame(resize(picture, SIZE, SIZE), time))
            if len(kept) == _MAX_KEPT:
                kept, stride = kept[::2], 2 * stride
    return [kept[index].picture for index in spread(np.array([frame.time for frame in kept]))]


def spread(times: Array) -> Array:
    """Indices of the frames nearest to 20 evenly spaced moments."""
    moments = np.linspace(times[0], times[-1], STEPS)
    nearest: Array = np.abs(moments[:, None] - times).argmin(1)
    return nearest
