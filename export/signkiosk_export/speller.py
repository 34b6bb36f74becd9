"""The graph of a run's sequence reader, checked against Keras."""

from pathlib import Path

import numpy as np

from signkiosk.arrays import Array
from signkiosk.errors import ModelError
from signkiosk.modelfile import SPELLER
from signkiosk.preprocess import poses, spelling
from signkiosk.scoring import softmax
from signkiosk.sessions import Graphs
from signkiosk_export.conversion import from_keras
from signkiosk_export.framework import keras
from signkiosk_export.inference import infer


def speller_graph(network: keras.Model, stills: list[Array], tolerance: float, out: Path) -> bytes:
    """It is tried on the hands of `stills`, (2,) of `HAND` each, taken as the steps of one word."""
    graph: bytes = from_keras(network).SerializeToString()
    points = poses.signing_hand_first(spelling.with_true_depth(np.stack(stills)))["points"][:, 0]
    path = spelling.HandPath(points, np.ones(len(points), bool))
    inputs = {"steps": spelling.features(path, np.ones(len(points)))[None]}
    exported = Graphs({SPELLER: graph}, "cpu", threads=1).run(SPELLER, inputs)[0]
    gap = np.abs(softmax(exported) - softmax(infer(network, inputs))).max()
    if not gap <= tolerance:
        raise ModelError(out, f"not written: the sequence reader differs from Keras's by {gap:.1e}, over {tolerance}")
    return graph
