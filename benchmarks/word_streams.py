"""`words` on streams joined from WLASL's clips, each of one signer: `python -m benchmarks.word_streams val|test`."""

import sys
from collections import defaultdict
from collections.abc import Iterator

import signkiosk
from benchmarks import joined
from benchmarks.common import data_set, only, save
from benchmarks.training import Run
from benchmarks.words import official_run
from signkiosk.arrays import Picture
from signkiosk.media.clips import read_frames
from signkiosk.preprocess import movements
from signkiosk_train.observations import Observations
from signkiosk_train.survey import Item


def streams(items: list[Item], *, pauses: bool) -> Iterator[tuple[list[Picture], list[joined.Passage]]]:
    """A pause holds one clip's last frame, fades to the next one's first, and holds that."""
    by_signer = defaultdict(list)
    for item in sorted(items, key=lambda item: item.identity):
        by_signer[item.sample.signer].append(item)
    for theirs in by_signer.values():
        pictures, passages = [], []
        for item in theirs:
            clip = [frame.picture for frame in read_frames(item.sample.path)]
            start = len(pictures) / joined.RATE
            if pauses:
                pictures += [
                    *(joined.blend(pictures[-1], clip[0], 0.3) if pictures else ()),
                    *joined.hold(clip[0], 0.5),
                ]
            passages.append(joined.Passage(item.sample.label, start, len(pictures) / joined.RATE + rest_time(item)))
            pictures += [*clip, *joined.hold(clip[-1], 0.7 * pauses)]
        yield pictures, passages


def rest_time(item: Item) -> float:
    """The last moment of the single clip at which a hand is above the waist and has yet to keep still."""
    records = Observations([item.observations])[0][0]
    return movements.signing_span(records["time"], movements.follow(records))[1] if item.has_hand else 0.0


def hear(model: signkiosk.Model, items: list[Item], *, pauses: bool = True) -> dict[str, float]:
    heard = []
    for pictures, passages in streams(items, pauses=pauses):
        heard += joined.match(passages, joined.play(model.stream(), joined.with_noise(pictures)))
    print(result := joined.summary(heard), flush=True)
    return result


def open_set_run() -> tuple[Run, set[str]]:
    data = data_set("wlasl100")
    left_out = set(data.labels[2::5])
    kept = only(data, [sample for sample in data.samples if sample.label not in left_out])
    return Run("words-open-set", kept, "words", split="official", stop_after=1), left_out


def main(part: str) -> None:
    """Val is scored by a model that was trained on train alone. So are glosses that are left out.

    No model has seen any clip of those, so their clips from train join the test.
    """
    run, (open_run, left_out), fold = official_run(), open_set_run(), {"val": "val", "test": "final"}[part]
    model, items = signkiosk.load(run.export(fold)), [i for i in run.outcome.survey.items if i.sample.part == part]
    singles = [model.classify(Observations([i.observations])[0][0]).label == i.sample.label for i in items]
    unseen = (item for item in run.outcome.survey.items if (item.sample.part == "val") == (part == "val"))
    unknown = [item for item in unseen if item.sample.label in left_out]
    results = {
        "single clips": round(sum(singles) / len(singles), 4),
        "with pauses": hear(model, items),
        "without pauses": hear(model, items, pauses=False),
        "glosses left out of training": hear(
            signkiosk.load(open_run.export("val", calibrated_on_itself=True)), unknown
        ),
    }
    save(f"word-streams-{part}", results)


if __name__ == "__main__":
    main(sys.argv[1])
