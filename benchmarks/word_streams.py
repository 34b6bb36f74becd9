"""`words` on streams joined from WLASL's clips, each of one signer: `python -m benchmarks.word_streams val|test`."""

import sys
from collections import defaultdict
from collections.abc import Iterator

import signkiosk
from benchmarks import encoders, joined, wlasl
from benchmarks.common import save, tally
from signkiosk.arrays import Picture
from signkiosk.media.clips import read_frames
from signkiosk.preprocess import movements
from signkiosk.stream_scoring import StreamScore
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


def hear(model: signkiosk.Model, items: list[Item], *, pauses: bool = True) -> StreamScore:
    """A sign's span lasts until the next one's starts."""
    total = StreamScore()
    for pictures, passages in streams(items, pauses=pauses):
        total += joined.score(model.stream(), pictures, passages)
    return total


def main(part: str) -> None:
    """Val is scored by `open-set`, which was trained on train alone. So are the glosses that it left out.

    It has seen no clip of those, so their clips from train join the test.
    """
    open_set = encoders.load("open-set", "words")
    model = encoders.load("final", "words") if part == "test" else open_set
    items = [clip.item for clip in wlasl.videos() if clip.split == part and clip.gloss in model.labels]
    unseen = (clip for clip in wlasl.videos() if (clip.split == "val") == (part == "val"))
    unknown = [clip.item for clip in unseen if clip.gloss not in open_set.labels]
    singles = [model.classify(Observations([i.observations])[0][0]).label == i.sample.label for i in items]
    results = {"single clips": tally(singles, "single clips")}
    for name, pauses in (("with pauses", True), ("without pauses", False)):
        score = hear(model, items, pauses=pauses)
        results[name] = {"score": tally(score.is_right, f"once and right, {name}"), **score.as_json()}
    answered = [bool(match.events) for match in hear(open_set, unknown).matches]
    results["glosses left out of training"] = tally(answered, "glosses left out of training that give an event")
    save(f"word-streams-{part}", results)


if __name__ == "__main__":
    main(sys.argv[1])
