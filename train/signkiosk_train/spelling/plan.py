"""Whether a run trains sequence readers, for how long, and which clips each fold holds out."""

import json
import logging
import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from signkiosk.labels import is_alphabet
from signkiosk.manifest import Accuracy
from signkiosk.spelling.orthography import Orthography
from signkiosk.spelling.scores import letter_accuracy
from signkiosk_export.trained import FINAL
from signkiosk_train.recipes.recipe import Recipe
from signkiosk_train.run_folder import READINGS
from signkiosk_train.spelling.material import is_two_handed
from signkiosk_train.splits import Fold, Split
from signkiosk_train.survey import Item, Survey

_MOST_FOLDS = 3  # that clips are dealt to, as a reader costs several times what a head does
_FEWEST_LABELS = 10  # the digits alone are an alphabet, and a few poses are not
_SHORTEST_SHARE = 1 / 3  # of the recipe's epochs; after fewer, a reader is worse than reading held poses

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SpellerPlan:
    """The final model gets a reader, and so does each fold that holds out a spelt clip."""

    epochs: int
    clips: list[Item]
    held_out_by: list[str | None]
    """For each clip, the name of a fold."""

    def trains(self, fold: Fold) -> bool:
        """Whether this fold gets a reader."""
        return fold.name == FINAL or bool(self.held_out(fold))

    def training(self, fold: Fold) -> list[Item]:
        """The clips that it learns from. A test set is in no fold's, and neither is a copy of a held-out file."""
        pairs = zip(self.clips, self.held_out_by, strict=True)
        hidden = {clip.identity for clip, name in pairs if name in (fold.name, FINAL)}
        return [clip for clip in self.clips if clip.identity not in hidden]

    def held_out(self, fold: Fold) -> list[Item]:
        """The spelt clips that score it."""
        pairs = zip(self.clips, self.held_out_by, strict=True)
        return [clip for clip, name in pairs if name == fold.name and clip.sample.label]

    def accuracy(self, run: Path, folds: list[Fold], labels: list[str]) -> list[Accuracy]:
        """The letter accuracy on the clips that these finished folds held out, if there are any."""
        spell, clips, readings = Orthography(labels).spell, [], []
        for fold in folds:
            if (written := run / fold.name / READINGS).exists():
                clips += self.held_out(fold)
                readings += json.loads(written.read_bytes())
        if not clips:
            return []
        method = "letter accuracy on held-out spelt clips"
        if not all(clip.sample.signer for clip in clips):
            method += ", not by signer, which flatters"
        pairs = [(spell(clip.sample.label or ""), spell(read)) for clip, read in zip(clips, readings, strict=True)]
        return [letter_accuracy(pairs, method)]


def plan_spellers(
    recipe: Recipe, survey: Survey, folds: list[Fold], split: Split, epochs: int | None
) -> SpellerPlan | None:
    """None if streams are to read held poses. `epochs` are the head's, and scale the reader's."""
    if not recipe.speller_epochs or not is_alphabet(survey.labels):
        return None
    share = (epochs or recipe.epochs) / recipe.epochs
    if len(survey.labels) < _FEWEST_LABELS:
        cause = f"under {_FEWEST_LABELS} letters"
    elif share < _SHORTEST_SHARE:
        cause = "so few epochs"
    elif is_two_handed(survey.items):
        cause = "a two-handed alphabet"
    else:
        return SpellerPlan(math.ceil(share * recipe.speller_epochs), survey.clips, _deal(survey, folds, split))
    log.info("no sequence reader is trained for %s: streams will read held poses", cause)
    return None


def _deal(survey: Survey, folds: list[Fold], split: Split) -> list[str | None]:
    """A signer's clips are held out with their stills, or else by the fold that has the fewest letters so far."""
    names = [fold.name for fold in folds if fold.name != FINAL]
    if split == "official":
        by_part = {"val": names[0] if names else None, "test": FINAL}
        return [by_part.get(clip.sample.part or "train") for clip in survey.clips]
    if not names:
        return [None] * len(survey.clips)
    fold_of = {survey.items[i].sample.signer: fold.name for fold in folds if split == "signer" for i in fold.held_out}
    groups = [clip.sample.signer or clip.identity for clip in survey.clips]
    letters: Counter[str] = Counter()
    for group, clip in zip(groups, survey.clips, strict=True):
        letters[group] += len(clip.sample.label or "") * (clip.sample.part != "train")
    loads = Counter(dict.fromkeys(names[:_MOST_FOLDS], 0))
    for group, count in letters.most_common():
        if count:
            loads[fold_of.setdefault(group, min(names[:_MOST_FOLDS], key=loads.__getitem__))] += count
    return [fold_of.get(group) for group in groups]
