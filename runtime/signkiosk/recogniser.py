"""One loaded model file, and which of several serves a step."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from signkiosk.arrays import Picture
from signkiosk.errors import InputError, ModelError, UsageError
from signkiosk.extractors import EXTRACTORS
from signkiosk.head import Prediction, make_head
from signkiosk.kinds import KINDS
from signkiosk.labels import DELETE, is_alphabet, label_key
from signkiosk.media.pictures import as_picture
from signkiosk.modelfile import HEAD, read_model
from signkiosk.readers.base import Reader, ReaderSetup
from signkiosk.readers.pictures import predict_picture
from signkiosk.readers.step import Step
from signkiosk.sessions import Device, Graphs


class Recogniser:
    """A model file's extractor, head and readers."""

    def __init__(self, path: Path, device: Device, threads: int | None) -> None:
        self.path = path
        self.manifest, graphs = read_model(path)
        self.kind = KINDS[self.manifest.extractor]
        extractor_class = EXTRACTORS[self.manifest.extractor]
        if lacking := {HEAD, *extractor_class.graphs_for(self.manifest.tracker)} - set(graphs):
            raise ModelError(path, f"lacks the graph {min(lacking)}; `signkiosk export` makes a whole model file")
        self._check_preprocessing(extractor_class.settings)
        self.graphs = Graphs(graphs, device, threads, source=str(path))
        self.extractor = extractor_class(self.graphs)
        self.head = make_head(self.manifest, self.extractor, None)
        self._labels = {label_key(label): label for label in self.manifest.labels}
        outputs = self.head.graphs.session(HEAD).get_outputs()
        if [output.shape[1:] for output in outputs] != [[self.manifest.head_width]]:
            raise ModelError(path, f"its {len(self.manifest.labels)} labels do not match the outputs of its head")

    @property
    def setup(self) -> ReaderSetup:
        """For `predict` and free signing."""
        return ReaderSetup(self.manifest, self.extractor, self.head)

    @property
    def tracker_key(self) -> Hashable:
        """Equal for files that can read the same records: their trackers' graphs are the same."""
        hashes = tuple(self.manifest.graphs[name] for name in self.extractor.graphs_for(self.manifest.tracker))
        return self.kind.perception, self.kind.guide_box, hashes

    @property
    def is_alphabet(self) -> bool:
        """Whether its signs join into words."""
        return not self.kind.reads_clips and is_alphabet(self._labels)

    def knows(self, label: str) -> bool:
        """Whether the file has this label, in any case."""
        return label_key(label) in self._labels

    def allow(self, labels: Iterable[str]) -> None:
        """Narrow `predict` and free signing to these labels or ranges."""
        self.head = make_head(self.manifest, self.extractor, labels)

    def predict(self, source: Path | Picture, top: int, step: Step) -> Prediction:
        """As `Model.predict`. The step is free signing, or has the lexicon's entries."""
        if isinstance(source, Path):
            return self.kind.predict_file(self._setup_for(step), source, top)
        if step.entries:
            raise InputError("array", "is one picture, and only spelling in a clip can be matched to a lexicon")
        if self.kind.reads_clips:
            raise InputError("array", "is one picture, and this model reads clips; push frames to model.stream()")
        return predict_picture(self.setup, as_picture(source), top)

    def labels_for(self, step: Step) -> list[str]:
        """The labels with which it would read a step. Empty if it cannot."""
        if step.kind == "free":
            return list(self.head.labels)
        if step.kind == "signs":
            return list(step.menu) if all(map(self.knows, step.menu)) else []
        if not self.is_alphabet:
            return []
        digits = {key for key in self._labels if len(key) == 1 and key.isdecimal()}
        if step.kind == "digits":
            wanted = digits | {DELETE} if digits else set()
        else:
            # Digits look like letters, such as 0 like o, so they compete only where an entry has one.
            unlisted_digits = digits - set("".join(step.entries))
            wanted = self._labels.keys() - unlisted_digits
        return [label for key, label in self._labels.items() if key in wanted]

    def reader(self, step: Step) -> Reader:
        """A new reader for a step that it has labels for."""
        return self.kind.reader(self._setup_for(step))

    def _setup_for(self, step: Step) -> ReaderSetup:
        head = self.head if step.kind == "free" else make_head(self.manifest, self.extractor, self.labels_for(step))
        return replace(self.setup, head=head, step=step)

    def _check_preprocessing(self, ours: dict[str, float | str]) -> None:
        theirs = self.manifest.preprocessing
        for name in sorted({*ours, *theirs}):
            if ours.get(name) != theirs.get(name):
                difference = f"{name} is {theirs.get(name)!r} in the file and {ours.get(name)!r} here"
                remedy = "use the signkiosk that exported it, or train it again"
                raise ModelError(self.path, f"its head was trained on other preprocessing: {difference}; {remedy}")


def recogniser_for(step: Step, recognisers: Sequence[Recogniser]) -> Recogniser:
    """The first that can read the step. Raises `UsageError`."""
    if able := next((recogniser for recogniser in recognisers if recogniser.labels_for(step)), None):
        return able
    if step.kind != "signs":
        needed = "digits" if step.kind == "digits" else "an alphabet"
        raise UsageError(f"no loaded model has {needed}; load one such as letters")
    likeliest = max(recognisers, key=lambda recogniser: sum(map(recogniser.knows, step.menu)))
    make_head(likeliest.manifest, likeliest.extractor, step.menu)  # its error names the label that it lacks
    raise UsageError("each of a menu's signs must be a label of one model, and not a range")
