"""A typical example of each sign as landmarks, from which the kiosk's page draws its chart."""

from collections import defaultdict
from collections.abc import Sequence

from signkiosk.kinds import KINDS
from signkiosk.manifest import Sketch
from signkiosk.sketching import most_typical, sketch
from signkiosk_train.observations import Observations
from signkiosk_train.recipes.recipe import Recipe
from signkiosk_train.survey import Item

_CANDIDATES = 40


def sketches(recipe: Recipe, items: Sequence[Item]) -> dict[str, Sketch]:
    """Empty for a recipe that has no landmarks."""
    if not KINDS[recipe.extractor_name].tracks_hands:
        return {}
    by_label = defaultdict(list)
    for item in items:
        if item.sample.label and item.has_hand:
            by_label[item.sample.label].append(item.observations)
    found = {}
    for label, files in by_label.items():
        seen = [copies[0] for copies in Observations(files[:: len(files) // _CANDIDATES + 1])]
        features = [next(iter(recipe.extractor.encode(one).values()))[0] for one in seen]
        found[label] = sketch(seen[most_typical(features)])
    return found
