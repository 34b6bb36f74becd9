"""Score `starter` on the webcam signer and the backgrounds that it never saw. --train makes a new one first."""

import sys
from dataclasses import replace

import signkiosk
from benchmarks.common import data_set, only, save, ship, tally
from benchmarks.training import Run
from signkiosk.datasets import DataSet, Sample
from signkiosk.evaluation import evaluate
from signkiosk.labels import NO_SIGN
from signkiosk.media.pictures import read_picture
from signkiosk.modelfile import STARTER
from signkiosk.sessions import Graphs
from signkiosk.tracking.stills import find_hands
from signkiosk_export.pretrained import pretrained_graphs

HELD_OUT = "user6"
EPOCHS = 55


def starter_data() -> DataSet:
    """One webcam signer has no hand boxes, so the tracker draws theirs."""
    data = data_set("massey", "digits", "webcam_letters", "backgrounds")
    graphs = Graphs(pretrained_graphs(["palm", "hand"]), threads=1)

    def boxed(sample: Sample) -> Sample:
        if sample.origin != "webcam_letters" or sample.box:
            return sample
        points = find_hands(graphs, read_picture(sample.path))[0].points[:, :2]
        low, high = points.min(0), points.max(0)
        centre, half = (low + high) / 2, 0.6 * (high - low).max()
        return replace(sample, box=tuple(max(round(edge), 0) for edge in (*(centre - half), *(centre + half))))

    return only(data, [boxed(sample) for sample in data.samples])


def main() -> None:
    retrain = "--train" in sys.argv
    data = starter_data() if retrain else data_set("webcam_letters", "backgrounds")
    scenes = [sample for sample in data.samples if sample.label is None][-160:]
    crops = [sample for sample in data.samples if sample.signer == HELD_OUT]
    unseen = set(scenes + crops)
    kept = [sample for sample in data.samples if sample not in unseen]
    path = Run("starter", only(data, kept), "static-compact", folds=0, epochs=EPOCHS).export() if retrain else STARTER

    model = signkiosk.load(path)
    frames = list(evaluate(model, [replace(sample, box=None) for sample in crops]))
    mirrored = [model.predict(model.extractor.read(sample.path, sample.box)[:, ::-1]).label for sample in crops]
    scores = [
        tally([r.is_right for r in evaluate(model, crops)], "hand crops of a webcam signer left out of training"),
        tally([r.is_right for r in evaluate(signkiosk.load(path, allow="a-z"), crops)], "the same, letters allowed"),
        tally([label == s.label for label, s in zip(mirrored, crops, strict=True)], "the same crops mirrored"),
        tally([r.is_right for r in evaluate(model, scenes)], '"no sign" on unseen backgrounds'),
        tally([r.is_right or r.answer == NO_SIGN for r in frames], "no wrong label on that signer's whole frames"),
    ]
    save("starter", scores)
    ship(path, STARTER, scores)


if __name__ == "__main__":
    main()
