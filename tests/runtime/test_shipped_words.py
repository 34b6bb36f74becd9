"""The shipped `words` still recognises, with no real data at hand. Chance is 1 in 100."""

import json

import numpy as np

from signkiosk.media.clips import read_frames
from signkiosk.readers.step import Step
from tests.sketched import SECONDS, resting_records, sketched_frames, sketched_records
from tests.support import cli, write_clip


def test_it_names_its_own_sketches(words):
    sketches = words.manifest.sketches
    right = [words.classify(sketched_records(sketches[label])).top[0].label == label for label in words.labels]
    assert len(right) == 100
    assert np.mean(right) > 0.6


def test_its_reader_finds_them_in_a_stream(words):
    reader, labels, found = words.recognisers[0].reader(Step()), words.labels[::4], 0
    for number, label in enumerate(labels):
        sign = sketched_records(words.manifest.sketches[label], start=3 * number)
        records = np.concatenate([sign, resting_records(3 * number + SECONDS + 0.08, 1.6)])
        found += [candidate.label for record in records for candidate in reader.read(record)] == [label]
    assert found > len(labels) / 3


def test_it_reads_drawn_hands_through_the_tracker(words):
    in_top = 0
    for label in words.labels[::10]:
        pictures = sketched_frames(words.manifest.sketches[label], rate=12.5)
        observation = words.extractor.observe([(picture, n / 12.5) for n, picture in enumerate(pictures)])
        in_top += label in dict(words.classify(observation).top)
    assert in_top >= 3


def test_real_clips_joined_and_with_a_false_start(real_data, words, tmp_path):
    listed = json.loads((real_data / "wlasl100/WLASL100.json").read_text())
    ids = {entry["gloss"]: {one["signer_id"]: one["video_id"] for one in entry["instances"]} for entry in listed}
    signer = min(set(ids["book"]) & set(ids["drink"]))
    book, drink = (
        [frame.picture for frame in read_frames(real_data / f"wlasl100/videos/{ids[gloss][signer]}.mp4")]
        for gloss in ("book", "drink")
    )
    joined = write_clip(tmp_path / "two.mp4", book + [book[-1]] * 25 + drink)
    assert [sign.label for sign in words.predict(joined).signs] == ["book", "drink"]
    assert "several signs\t(book" in cli("predict", joined, "--model", words.path).stdout
    begun = drink[: len(drink) // 3]
    false_start = write_clip(tmp_path / "again.mp4", begun + begun[::-1] + [drink[0]] * 100 + drink)
    assert words.predict(false_start).label == "drink"
