"""What `predict` makes of a file."""

from pathlib import Path

from signkiosk.arrays import Array
from signkiosk.head import Prediction
from signkiosk.readers.base import ReaderSetup


def classify(setup: ReaderSetup, observation: Array, top: int) -> Prediction:
    """The whole observation as one sign."""
    return setup.head.decide(setup.head.confidences(observation), setup.head.thresholds.predict, top)


def predict_whole(setup: ReaderSetup, path: Path, top: int) -> Prediction:
    """The whole file as one sign."""
    return classify(setup, setup.extractor.observe_file(path), top)
