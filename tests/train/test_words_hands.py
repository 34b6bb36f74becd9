"""`words-hands`: the video paper's head on the hand network's features."""

import numpy as np
import pytest

import signkiosk
from signkiosk.preprocess import hand_crops
from signkiosk.tracking.records import FRAME
from signkiosk_train.fitting import build
from signkiosk_train.observations import cache_key
from signkiosk_train.recipes import RECIPES
from tests.support import word_frames

RAISED, LOW = 1, 2


def two_hands(raised_side):
    """A raised hand that waves and a low one, which swap slots at each frame. Each embedding tells whose it is."""
    records, shape = np.zeros(12, FRAME), np.random.default_rng(0).normal(0, 15, (21, 3))
    records["time"], records["face"] = np.arange(12) / 12.5, (0, 0, 100)
    for frame, record in enumerate(records):
        places = {RAISED: (raised_side * (150 + 30 * np.sin(frame)), 50, 0), LOW: (-raised_side * 150, 230, 0)}
        for slot, (who, place) in zip((frame % 2, 1 - frame % 2), places.items(), strict=True):
            record["hands"][slot] = 1, place[0] < 0, shape + place, 0, who, 0
            record["identities"][slot] = who
    return records


@pytest.mark.parametrize("raised_side", [-1, 1])
def test_each_embedding_stays_with_its_hand_and_the_leading_one_comes_first(raised_side):
    records = two_hands(raised_side)
    records["hands"][5] = 0  # the tracker loses both for a frame
    embeddings = hand_crops.encode(records)["embeddings"]
    assert (set(embeddings[:, :, 0].flat), set(embeddings[:, :, 1].flat)) == ({RAISED}, {LOW})


def test_it_keeps_the_paper_s_budget_and_shares_the_features_of_words():
    assert build(RECIPES["words-hands"], 100).network.count_params() <= 374_000
    assert cache_key(RECIPES["words-hands"]) == cache_key(RECIPES["words"])


def test_its_file_is_of_format_2_and_reads_a_stream(trained):
    model = signkiosk.load(trained("words-hands")[1], threads=1)
    stream = model.stream()
    events = [event for n, frame in enumerate(word_frames("nod", 1)) for event in stream.feed(frame, n / 25)]
    assert [event.label for event in events + stream.finish() if event.event == "sign"] == ["nod"]
    assert model.manifest.format == 2
