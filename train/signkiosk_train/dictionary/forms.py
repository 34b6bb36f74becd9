"""One direction for each way of signing a gloss, in place of the single one that training gave it."""

import numpy as np

from signkiosk.arrays import Array
from signkiosk.directions import forms, unit

_SAME_FORM_COSINE = 0.65  # higher than in teaching, as training has drawn a gloss's takes together
_TAKES_WEIGHT = 2  # against the learnt direction
_USUAL_TAKES, _COMMON_GLOSS_PENALTY = 4, 0.03  # a gloss with more takes has more forms, which draw in other signs


def by_form(directions: Array, names: Array, vectors: Array, glosses: Array) -> tuple[Array, Array]:
    """New directions and names, from the (takes, width) unit vectors of the training takes and their glosses."""
    rows = []
    for direction, name in zip(directions, names, strict=True):
        theirs = vectors[glosses == name]
        leaning = _TAKES_WEIGHT * forms(theirs, _SAME_FORM_COSINE) if len(theirs) else np.zeros((1, 1))
        length = np.linalg.norm(direction) * ((len(theirs) or _USUAL_TAKES) / _USUAL_TAKES) ** -_COMMON_GLOSS_PENALTY
        rows.append(length * unit(unit(direction) + leaning))
    return np.concatenate(rows), names.repeat(list(map(len, rows)))
