"""A typical example of each sign as landmarks, from which the kiosk's page draws its chart."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from signkiosk.arrays import Array
from signkiosk.manifest import Sketch
from signkiosk.preprocess import movements
from signkiosk_train.observations import Observations
from signkiosk_train.recipes.recipe import Recipe
from signkiosk_train.survey import Item

_CANDIDATES = 40
_MOMENTS = 12


def sketches(recipe: Recipe, items: Sequence[Item]) -> dict[str, Sketch]:
    """Empty for a recipe that has no landmarks."""
    draw = {"handshape": _pose, "motion": _movement}.get(recipe.extractor_name)
    if draw is None:
        return {}
    by_label = defaultdict(list)
    for item in items:
        if item.sample.label and item.has_hand:
            by_label[item.sample.label].append(item.observations)
    found = {}
    for label, files in by_label.items():
        seen = [copies[0] for copies in Observations(files[:: len(files) // _CANDIDATES + 1])]
        features = np.stack([recipe.extractor.encode(one)["hands"][0].ravel() for one in seen])
        found[label] = draw(seen[np.abs(features - np.median(features, 0)).sum(1).argmin()])
    return found


def _pose(hands: Array) -> Sketch:
    points = hands["points"][hands["presence"] > 0, :, :2]
    low, high = points.min((0, 1)), points.max((0, 1))
    return Sketch([_whole_numbers(100 + 170 * (points - (low + high) / 2) / (high - low).max())])


def _movement(records: Array) -> Sketch:
    times, movement = records["time"], movements.follow(records)
    sign = movement.at(times, np.linspace(*movements.signing_span(times, movement), _MOMENTS))
    x, y, width = face = 100, 56, 46
    places = sign.points[..., :2] * width + (x, y)
    return Sketch([_whole_numbers(hands[seen > 0.5]) for hands, seen in zip(places, sign.present, strict=True)], face)


def _whole_numbers(hands: Array) -> list[list[int]]:
    return [hand.round().astype(int).ravel().tolist() for hand in hands]
