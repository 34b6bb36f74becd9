"""What `predict` makes of a file, for a model whose labels may be an alphabet."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from signkiosk.errors import InputError
from signkiosk.extractors.letters import SpeltClip
from signkiosk.head import Prediction
from signkiosk.labels import DELETE, SPACE, label_key
from signkiosk.media.clips import WHOLE
from signkiosk.media.pictures import is_video
from signkiosk.readers.base import Candidate, Reader, ReaderSetup
from signkiosk.readers.clips import predict_whole


def predict_spelt(make_reader: Callable[[ReaderSetup], Reader], setup: ReaderSetup, path: Path, top: int) -> Prediction:
    """The sign in a picture, or the text that a clip spells, or that text's entry in the step's list."""
    if not is_video(path):
        if setup.step.entries:
            raise InputError(path, "is not a clip, and only spelling in a clip can be matched to a lexicon")
        return predict_whole(setup, path, top)
    reader = make_reader(setup)
    letters = read_spelt(reader, path)
    return reader.match(letters, top) if setup.step.entries and letters else spelt_text(reader, letters, top)


def read_spelt(reader: Reader, path: Path, span: tuple[float, float] = WHOLE) -> list[Candidate]:
    """The letters that a new reader finds in a clip, once the signs that edit text have done so."""
    letters: list[Candidate] = []
    for found in reader.read_clip(SpeltClip(reader.setup.extractor.graphs).observe_file(path, span=span)):
        if not isinstance(found, Candidate) or not found.label:
            continue
        if label_key(found.label) == DELETE:
            del letters[-1:]
        elif label_key(found.label) == SPACE:
            letters.append(Candidate(Prediction(" ", found.prediction.confidence), found.start, found.end))
        else:
            letters.append(found)
    return letters


def spelt_text(reader: Reader, letters: Sequence[Candidate], top: int = 5) -> Prediction:
    """With the confidence of its least sure letter. For a single letter, `top` has its rivals too."""
    if not letters or not (text := reader.transcribe(letters)).label:
        return Prediction(None, 0.0)
    if len(letters) == 1:
        return replace(letters[0].prediction, top=letters[0].prediction.top[:top])
    return Prediction(*text, (text,), looks_like_signing=True)
