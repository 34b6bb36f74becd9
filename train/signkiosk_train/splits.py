"""Which samples train and which are held out, fold by fold."""

import warnings
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold, StratifiedKFold

from signkiosk.errors import UsageError
from signkiosk_export.trained import FINAL
from signkiosk_train.survey import Item

type Split = Literal["signer", "random", "official"]


class Fold(NamedTuple):
    """Indices of the items that one network trains on, and of those that score it."""

    name: str
    train: list[int]
    held_out: list[int]


def default_split(items: Sequence[Item]) -> Split:
    """By signer, wherever there are two."""
    return "signer" if len(_signers(items)) > 1 else "random"


def plan(items: Sequence[Item], split: Split, folds: int, seed: int) -> list[Fold]:
    """The folds, then the final model. No file, and by signer no signer, lies on both sides of a fold."""
    everything = list(range(len(items)))
    if split == "official":
        return _official(items)[-1 if folds == 0 else 0 :]
    if folds == 0:
        return [Fold(FINAL, everything, [])]
    numbers = _fold_numbers(items, split, folds, seed)
    # A file that signers of different folds both claim may show either, so it is scored in neither fold.
    parts = [
        ([i for i in everything if number not in numbers[i]], [i for i in everything if numbers[i] == {number}])
        for number in sorted(set().union(*numbers))
    ]
    scored = [(train, held_out) for train, held_out in parts if train and held_out]
    if not scored:
        raise UsageError("the signers have the very same files, so none can be held out; use --split random")
    return [*(Fold(f"fold-{n}", *part) for n, part in enumerate(scored, 1)), Fold(FINAL, everything, [])]


def _fold_numbers(items: Sequence[Item], split: Split, folds: int, seed: int) -> list[set[int]]:
    """For each item, the folds that its file belongs to: one, unless it is filed under several signers."""
    by_signer = split == "signer"
    named = {item.identity for item in items if by_signer and item.sample.signer}
    distinct: dict[tuple[str, str | None], Item] = {}
    for item in items:
        if item.sample.signer or item.identity not in named:
            distinct.setdefault((item.identity, item.sample.signer if by_signer else None), item)
    numbers: dict[str, set[int]] = {}
    for (identity, _), number in zip(distinct, _assign_folds(list(distinct.values()), split, folds, seed), strict=True):
        numbers.setdefault(identity, set()).add(number)
    return [numbers[item.identity] for item in items]


def _assign_folds(items: Sequence[Item], split: Split, folds: int, seed: int) -> list[int]:
    """A fold number for each item."""
    labels = np.array([item.sample.label or "" for item in items])
    numbers = np.zeros(len(items), int)
    named = np.array([split == "signer" and item.sample.signer is not None for item in items])
    if split == "signer":
        if len(signers := _signers(items)) < 2:
            raise UsageError("--split signer needs samples of two or more named signers; use --split random")
        folds = min(folds, len(signers))
    if np.unique(labels, return_counts=True)[1].max() < folds and not named.all():
        raise UsageError(f"no class has {folds} different samples; use fewer --folds, or --folds 0")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # about small classes, which the survey has listed
        for part in (np.flatnonzero(named), np.flatnonzero(~named)):
            if not len(part):
                continue
            stratify = np.unique(labels[part], return_counts=True)[1].max() >= folds
            groups = [items[i].sample.signer for i in part.tolist()] if named[part[0]] else None
            if groups:
                many = stratify and len(set(groups)) > 2 * folds  # with few, stratifying can leave a fold empty
                splitter = StratifiedGroupKFold(folds) if many else GroupKFold(folds)
            elif stratify:
                splitter = StratifiedKFold(folds, shuffle=True, random_state=seed)
            else:
                numbers[part] = np.arange(len(part)) % folds
                continue
            for number, (_, held_out) in enumerate(splitter.split(part, labels[part], groups)):
                numbers[part[held_out]] = number
    return list(numbers.tolist())


def _official(items: Sequence[Item]) -> list[Fold]:
    """Val calibrates; the final model trains on train and val, and is the only one to meet test."""
    train, val, test = (
        [index for index, item in enumerate(items) if (item.sample.part or "train") == part]
        for part in ("train", "val", "test")
    )
    if not train or not (val or test):
        raise UsageError("--split official needs data that is divided into train, and val or test")

    def without(indices: list[int], others: list[int]) -> list[int]:
        copies = {items[index].identity for index in others}
        return [index for index in indices if items[index].identity not in copies]

    final = Fold(FINAL, without(sorted(train + val), test), test)
    return [Fold("val", without(train, val + test), without(val, test)), final] if val else [final]


def _signers(items: Sequence[Item]) -> set[str]:
    return {item.sample.signer for item in items if item.sample.signer}
