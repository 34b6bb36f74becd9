"""Augmentation for `static-compact`: close-ups of hands, in rooms when the data has scenes to lay them on."""

import math

import cv2
import numpy as np

from signkiosk.arrays import Array, Inputs, Picture
from signkiosk.datasets import Sample
from signkiosk.extractors import ExtractorClass
from signkiosk.media.pictures import read_picture
from signkiosk.media.scaling import resize
from signkiosk.preprocess.hog import SIZE
from signkiosk_train.recipes.lighting import cut_out_mask, desaturate, lay_on, relight, soften
from signkiosk_train.recipes.recipe import BatchSampler, Examples

_WHOLE_FRAME, _ROOM = 1, 2


def surroundings(sample: Sample, close_up: Picture, rng: np.random.Generator) -> list[Picture]:
    """For a frame with a hand box: the whole frame, and the largest part of it beside the hand."""
    if sample.box is None:
        return []
    frame = read_picture(sample.path)
    left, top, right, bottom = sample.box
    if close_up.size > frame.size / 3:
        return []
    return [
        frame,
        max(frame[:, :left], frame[:, right:], frame[:top], frame[bottom:], key=lambda part: part.size),
    ]


class CloseUps(BatchSampler):
    """A hand that is far too small is "no sign": this network cannot read it, and must not guess."""

    def __init__(self, examples: Examples, extractor: ExtractorClass) -> None:
        super().__init__(examples, extractor)
        self._scenes = np.flatnonzero(examples.targets == examples.no_sign)
        self._framed = np.flatnonzero([len(copies) > 1 for copies in examples.observations])

    def epoch(self, rng: np.random.Generator) -> Array:
        everything = super().epoch(rng)
        if not len(self._framed):
            return everything
        # Frames from a real camera are the most like what a kiosk sees, so they make half of each epoch.
        half = len(everything) // 2
        return rng.permutation(np.concatenate([everything[:half], rng.choice(self._framed, half)]))

    def batch(self, chosen: Array, rng: np.random.Generator) -> tuple[Inputs, Array]:
        targets = self.examples.targets[chosen]
        pictures = []
        for row, index in enumerate(chosen):
            copies = self.examples.observations[index]
            picture = copies[0]
            if len(copies) > 1 and self.examples.no_sign is not None and rng.random() < 0.1:
                targets[row] = self.examples.no_sign
                picture = _through_camera(_moved(copies[_WHOLE_FRAME], _pose(rng, rng.uniform(0.9, 1.25), 1)), rng)
            elif targets[row] == self.examples.no_sign:
                picture = _through_camera(self._no_sign(picture, rng), rng)
            elif len(self._scenes):
                picture = _through_camera(self._in_room(picture, rng, rng.uniform(0.72, 1.12)), rng)
            else:
                strength = rng.random() ** 2
                picture = relight(_moved(picture, _pose(rng, 1, strength)), rng, strength)
            pictures.append(cv2.flip(picture, 1) if rng.random() < 0.5 else picture)
        return self.encode(pictures), targets

    def _no_sign(self, scene: Picture, rng: np.random.Generator) -> Picture:
        kind = rng.random()
        if kind < 0.3:
            other = self.examples.observations[int(rng.integers(len(self.examples.targets)))][0]
            if cut_out_mask(other) is not None:
                return self._in_room(other, rng, rng.uniform(0.2, 0.42), roam=0.25)
        return self._scene(rng) if kind < 0.5 else _moved(scene, _pose(rng, rng.uniform(1, 1.6), 1))

    def _in_room(self, picture: Picture, rng: np.random.Generator, scale: float, roam: float = 0) -> Picture:
        mask = cut_out_mask(picture)
        pose = _pose(rng, scale if mask is not None else scale + 0.1, 1)
        pose[:, 2] += rng.uniform(-roam, roam, 2) * SIZE
        if mask is None:
            return _moved(picture, pose)
        if rng.random() < 0.12:
            return _moved(picture, pose, cv2.BORDER_CONSTANT)
        # Repeating the last row that has the wrist in it gives the hand a forearm.
        rows = SIZE - 4 if rng.random() < 0.7 else SIZE
        padding = (1, int(rows == SIZE), 1, 1)
        hand, mask = (cv2.copyMakeBorder(part[:rows], *padding, cv2.BORDER_CONSTANT) for part in (picture, mask))
        hand = relight(desaturate(_moved(hand, pose), rng.uniform(0, 0.6)), rng)
        return lay_on(self._scene(rng), hand, _moved(mask, pose))

    def _scene(self, rng: np.random.Generator) -> Picture:
        """Part of a room or another scene, often so small a part that it is as plain as a wall."""
        if len(self._framed) and rng.random() < 0.4:
            scene = self.examples.observations[int(rng.choice(self._framed))][_ROOM]
        else:
            scene = self.examples.observations[int(rng.choice(self._scenes))][0]
        side = round(SIZE * math.exp(rng.uniform(-3.2, 0)))
        top, left = rng.integers(0, SIZE - side + 1, 2)
        return resize(scene[top : top + side, left : left + side], SIZE, SIZE)


def _pose(rng: np.random.Generator, scale: float, strength: float) -> Array:
    """(2, 3): a tilt, stretch, shear and shift about the centre."""
    angle, wide, tall, shear, right, down = rng.normal(0, (0.16, 0.09, 0.06, 0.07, 6, 6)) * strength
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = scale * turn @ np.array([[np.exp(wide), shear], [0, np.exp(tall)]])
    centre = np.full(2, (SIZE - 1) / 2)
    return np.column_stack([linear, centre - linear @ centre + (right, down)])


def _moved(picture: Picture, pose: Array, border: int = cv2.BORDER_REPLICATE) -> Picture:
    return cv2.warpAffine(picture, pose, (SIZE, SIZE), borderMode=border)


def _through_camera(picture: Picture, rng: np.random.Generator) -> Picture:
    if rng.random() < 0.15:
        picture = desaturate(picture, 1)
    if rng.random() < 0.5:
        picture = soften(picture, rng.uniform(0.45, 0.9))
    picture = relight(picture, rng, 0.8)
    if rng.random() < 0.4:
        grain = rng.integers(0, rng.integers(2, 10), (SIZE, SIZE), np.uint8)
        picture = cv2.add(picture, cv2.cvtColor(grain, cv2.COLOR_GRAY2BGR))
    return picture
