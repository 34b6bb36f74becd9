"""Pictures of what the model sees in one of the run's samples."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from skimage.feature import hog as reference_hog

from signkiosk.arrays import Array
from signkiosk.extractors.base import ClipExtractor
from signkiosk.media.clips import read_frames
from signkiosk.media.pictures import read_picture
from signkiosk.media.scaling import resize
from signkiosk.preprocess import hog, movements
from signkiosk_export.trained import NETWORK
from signkiosk_train.observations import Observations
from signkiosk_train.outcome import Outcome
from signkiosk_train.survey import Item


def illustrate(run: Path, outcome: Outcome) -> dict[str, Figure]:
    """Figures by title, of a held-out sample where there is one."""
    fold = next(fold for fold in outcome.folds if fold.name in outcome.results)
    items = (outcome.survey.items[index] for index in fold.held_out + fold.train)
    item = next(item for item in items if item.has_hand and item.sample.label)
    observation = Observations([item.observations])[0][0]
    if issubclass(outcome.recipe.extractor, ClipExtractor):
        if outcome.recipe.start or not outcome.recipe.settings.get("attention", True):  # the sign encoder has none
            return {}
        weights = _attention(run / fold.name / NETWORK, outcome, observation)
        return {f"Attention over a clip of {item.sample.label}": _attended_frames(item, observation, weights)}
    if outcome.recipe.extractor_name == "pixels":
        return {f"A picture of {item.sample.label} and its HOG": _beside_hog(observation)}
    picture = read_picture(item.sample.path, outcome.recipe.extractor.enough_pixels)
    return {f"A picture of {item.sample.label} and its landmarks": _with_landmarks(picture, observation)}


def _beside_hog(picture: Array) -> Figure:
    grey = hog.enhance(picture)
    _, drawn = reference_hog(grey, hog.BINS, (hog.CELL, hog.CELL), (2, 2), visualize=True)
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    shown = {"input": picture[..., ::-1], "sharpened and rescaled": grey, "HOG": np.sqrt(drawn)}
    for axes, (title, image) in zip(figure.subplots(1, 3), shown.items(), strict=True):
        axes.imshow(image, cmap="gray")
        axes.set(title=title, xticks=[], yticks=[])
    return figure


def _with_landmarks(picture: Array, hands: Array) -> Figure:
    figure = Figure(figsize=(10, 4), layout="constrained")
    axes = figure.subplots()
    axes.imshow(picture[..., ::-1])
    for points in hands["points"][hands["presence"] > 0]:
        for base in range(1, 21, 4):
            axes.plot(*points[[0, *range(base, base + 4)], :2].T, marker=".")
    axes.set_axis_off()
    return figure


def _attention(saved: Path, outcome: Outcome, observation: Array) -> Array:
    from signkiosk_export.framework import keras
    from signkiosk_train.networks.lstm import ATTENTION

    network = keras.saving.load_model(saved, compile=False)
    reader = keras.Model(network.input, network.get_layer(ATTENTION).output)
    tta_batch: Array = reader.predict_on_batch(outcome.recipe.extractor.encode(observation))
    weights: Array = tta_batch.mean(0)
    return weights


def _attended_frames(item: Item, observation: Array, weights: Array) -> Figure:
    frames = [
        (resize(p, 96 * p.shape[1] // p.shape[0], 96), t) for p, t in read_frames(item.sample.path, item.sample.span)
    ]
    times = np.array([time for _, time in frames])
    span = times[0], times[-1]
    if observation.dtype.names:
        span = movements.signing_span(observation["time"], movements.follow(observation))
    moments = np.linspace(*span, len(weights))
    figure = Figure(figsize=(10, 3), layout="constrained")
    above, below = figure.subplots(2, 1)
    above.imshow(np.hstack([frames[np.abs(times - moment).argmin()][0][..., ::-1] for moment in moments[::2]]))
    above.set_axis_off()
    below.bar(range(len(weights)), weights)
    below.set_xticks(range(0, len(weights), 2), [f"{moment:.2f} s" for moment in moments[::2]])
    below.set(ylabel="weight", xlim=(-1, len(weights) - 1))
    return figure
