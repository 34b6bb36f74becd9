"""What `predict` makes of one picture."""

import math
from typing import cast

import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.extractors.base import PictureExtractor
from signkiosk.head import Prediction
from signkiosk.labels import label_key
from signkiosk.readers.base import ReaderSetup

_CLEAR = 0.95  # a confidence at which more precise landmarks would not change the answer
_ONE_FINGER = ("d", "1")  # the small network often misses the second finger of k and r, and is sure of it


def predict_picture(setup: ReaderSetup, picture: Picture, top: int) -> Prediction:
    """Where the hand is hard to see, two looks must give the same label. The file's extractor must read pictures."""
    head = setup.head
    observation, confidences = observe_picture(setup, picture)
    if confidences is None:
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


def observe_picture(setup: ReaderSetup, picture: Picture) -> tuple[Array, Array | None]:
    """With no more care than it takes for the head to be sure. With the confidences, if finding that out gave them."""
    head, judged = setup.head, {}

    def is_clear(rough: Array) -> bool:
        confidences = judged[rough.tobytes()] = head.confidences(rough)
        guesses = head.decide(confidences, 0, 1).top
        return any(confidence > _CLEAR and label_key(label) not in _ONE_FINGER for label, confidence in guesses)

    observation = cast(PictureExtractor, setup.extractor).observe_until(picture, is_clear)
    return observation, judged.get(observation.tobytes()) if judged else None
