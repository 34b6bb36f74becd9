"""The head for pictures beside the sequence reader."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signkiosk.preprocess import spelling
from signkiosk.spelling.decoding import Decoder
from signkiosk.spelling.fusion import HeldPoses, held_poses
from tests.spelt import moving, word

LABELS = ["i", "j", "r", "u"]
STEPS = 12


def read(by_reader, by_head=None):
    """A still hand, of which both networks say the same at each step. The reader's last two are blank and idle."""
    hand = spelling.HandPath(
        np.tile(moving(word("l", 1))["hands"]["points"][20, 0], (STEPS, 1, 1)), np.ones(STEPS, bool)
    )
    logits = np.tile(by_reader, (STEPS, 1))
    held = by_head and HeldPoses(np.arange(STEPS), np.tile(by_head, (STEPS, 1)).astype(float))
    letters = Decoder(LABELS, LABELS, []).letters(logits, hand, np.full(STEPS, 4), 0, held)
    return "".join(letter.label for letter in letters)


def test_the_head_settles_a_letter_that_the_reader_doubts():
    doubtful = [0, 0, 8.5, 8, 0, -9]
    assert (read(doubtful), read(doubtful, [0, 0, 0, 3])) == ("r", "u")


@given(by_head=st.lists(st.floats(-20, 20), min_size=4, max_size=4))
@pytest.mark.parametrize(
    ("by_reader", "text"), [([0, 0, 12, 0, 0, -9], "r"), ([5, 8, 0, 0, 0, -9], "j"), ([0, 0, 0, 0, 12, -9], "")]
)
def test_the_head_cannot_undo_a_clear_letter_a_traced_one_or_silence(by_reader, text, by_head):
    assert read(by_reader, by_head) == text


def test_steps_near_a_frame_that_the_full_network_read_take_that_frame():
    frames = moving(word("l", 3))
    examined = np.searchsorted(frames["time"], 1.5)
    frames["hands"]["embedding"][examined] = 7
    counts = np.ones(len(spelling.spelling_hand(frames).seen), int)
    assert held_poses(frames, counts, None) is None
    frames["hands"]["by_full"][examined] = True
    held = held_poses(frames, counts, lambda inputs: inputs["embeddings"][:, 0, :1])
    assert (held.logits == 7).all()
    times = (held.steps - spelling.MARGIN) / spelling.RATE
    assert (times[0], times[-1]) == pytest.approx((0.9, 2.1), abs=0.1)
