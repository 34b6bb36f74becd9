"""Each reason for `not_understood` reaches the visitor, also where the reader finds nothing to doubt."""

import pytest

from tests.runtime.test_session import NOBODY, THERE, Visitor
from tests.support import hand, shifted, wall

SCENES = {
    "too_dark": hand("l") // 40,
    "too_far": hand("l", wrist=(0.5, 0.5), palm=0.06),
    "hand_out_of_view": hand("b", wrist=(0.5, 0.31)),
}


@pytest.mark.parametrize("reason", SCENES)
def test_from_the_frames_to_the_screen(words, reason):
    stream = words.stream()
    stream.expect(signs=["yes", "no"])
    for index in range(50):
        stream.feed(shifted(SCENES[reason], 4 * min(index, 3)), index / 12.5)
    assert stream.state().reason == reason


def test_a_lasting_problem_is_told_once_and_leaves_the_screen_when_it_ends():
    visitor = Visitor()
    visitor.wait(6, THERE._replace(problem="hand_out_of_view"))
    assert visitor.told("arrive", "not_understood") == ["arrive", "hand_out_of_view"]
    assert (visitor.session.state().reason, visitor.session.state().choices) == ("hand_out_of_view", ())
    visitor.wait(1)
    assert visitor.session.state().reason is None


def test_a_dark_room_shows_its_reason_and_gives_no_event():
    visitor = Visitor()
    visitor.wait(60, NOBODY._replace(problem="too_dark"))
    assert (visitor.told("arrive", "not_understood"), visitor.session.state().reason) == ([], "too_dark")


def test_resting_hands_and_signs_that_are_read_are_no_problem():
    visitor, far = Visitor(), THERE._replace(problem="too_far")
    visitor.wait(5, far._replace(hands_rest=True))
    visitor.wait(1, far)
    visitor.sign("a", presence=far)
    visitor.wait(5, far)
    assert (visitor.told("not_understood"), visitor.session.state().reason) == ([], None)


def test_a_word_that_is_not_on_the_list_says_so(letters):
    stream = letters.stream()
    stream.expect(spelling=["Miller"])
    for index, frame in enumerate([wall()] * 3 + [hand("y")] * 15):
        stream.feed(frame, index / 12.5)
    stream.done()
    assert (stream.state().transcript, stream.state().reason) == ("y", "not_on_list")
