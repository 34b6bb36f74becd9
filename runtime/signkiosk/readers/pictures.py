"""What `predict` makes of one picture."""

import math
from typing import cast

import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.extractors.base import PictureExtractor
from signkiosk.head import Prediction
from signkiosk.readers.base import ReaderSetup

_CLEAR = 0.95  # a confidence at which more precise landmarks would not change the answer


def predict_picture(setup: ReaderSetup, picture: Picture, top: int) -> Prediction:
    """Where the hand is hard to see, two looks must give the same label. The file's extractor must read pictures."""
    head, observation = setup.head, observe_picture(setup, picture)
    confidences = head.confidences(observation)
    answer = head.decide(confidences, head.thresholds.predict, top)
    if confidences is None or answer.label is None:
        return answer
    second_look = cast(PictureExtractor, setup.extractor).second_look(picture, observation)
    if second_look is None:
        return answer
    others = head.probabilities(head.logits(second_look))
    if others[: len(head.labels)].argmax() == confidences[: len(head.labels)].argmax():
        return answer
    return head.decide(np.minimum(confidences, others), math.inf, top)


def observe_picture(setup: ReaderSetup, picture: Picture) -> Array:
    """With no more care than it takes for the head to be sure."""

    def is_clear(rough: Array) -> bool:
        return setup.head.decide(setup.head.confidences(rough), 0, 1).confidence > _CLEAR

    return cast(PictureExtractor, setup.extractor).observe_until(picture, is_clear)
