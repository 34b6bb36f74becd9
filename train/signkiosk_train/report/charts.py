"""Charts of a run's numbers."""

import base64
import io
import warnings
from collections.abc import Sequence

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text

from signkiosk.arrays import Array
from signkiosk_train.metrics import Scores

_MEASURES = {"accuracy": "accuracy", "precision": "precision", "recall": "recall", "f1": "F1"}
_MAX_NAMED_CLASSES = 120


def learning_curves(curves: dict[str, Array]) -> Figure:
    """Loss and accuracy by epoch, for each fold by name."""
    figure = Figure(figsize=(10, 3.6), layout="constrained")
    for axes, column, title in zip(figure.subplots(1, 2), (1, 2), ("loss", "accuracy"), strict=True):
        for name, curve in curves.items():
            (line,) = axes.plot(curve[:, 0], curve[:, column], label=name)
            scored = curve[~np.isnan(curve[:, column + 2])]
            axes.plot(scored[:, 0], scored[:, column + 2], "--", marker=".", color=line.get_color())
        axes.set(xlabel="epoch", title=f"{title}: training (solid) and held out (dashed)")
    axes.legend()
    return figure


def fold_scores(folds: Sequence[Scores]) -> Figure:
    """The papers' four measures, side by side for each fold."""
    figure = Figure(figsize=(10, 3.2), layout="constrained")
    axes, places = figure.subplots(), np.arange(len(folds))
    for index, (field, name) in enumerate(_MEASURES.items()):
        bars = axes.bar(places + (index - 1.5) / 5, [100 * getattr(fold, field) for fold in folds], 0.19, label=name)
        axes.bar_label(bars, fmt="%.1f", fontsize=7)
    axes.set_xticks(places, [fold.name for fold in folds])
    axes.set(ylabel="%", ylim=(0, 108))
    figure.legend(loc="outside right center")
    return figure


def confusion(targets: Array, answers: Array, names: Sequence[str]) -> Figure:
    """The confusion matrix, from indices into `names`."""
    counts = np.zeros((len(names), len(names)))
    np.add.at(counts, (targets, answers), 1)
    rows = np.flatnonzero(counts.any(1))
    columns = np.flatnonzero(counts.any(0) | counts.any(1))
    figure = Figure(figsize=(10, 9), layout="constrained")
    axes = figure.subplots()
    shares = counts[rows][:, columns] / counts[rows].sum(1, keepdims=True)
    figure.colorbar(axes.imshow(100 * shares, cmap="Blues", vmin=0, vmax=100), label="% of the class", shrink=0.6)
    if len(rows) <= _MAX_NAMED_CLASSES:
        size = min(10, 520 / len(rows))
        axes.set_xticks(range(len(columns)), [names[k] for k in columns.tolist()], rotation=90, fontsize=size)
        axes.set_yticks(range(len(rows)), [names[k] for k in rows.tolist()], fontsize=size)
    axes.set(xlabel="answer", ylabel="right label")
    return figure


def as_data_url(figure: Figure) -> str:
    """An SVG whose text is left to the browser, which has fonts for every script."""
    for text in figure.findobj(Text):
        text.set_parse_math(False)  # a label with dollar signs is no formula
    drawing = io.BytesIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(drawing, format="svg")
    return f"data:image/svg+xml;base64,{base64.b64encode(drawing.getvalue()).decode()}"
