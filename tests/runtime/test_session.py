"""The session, with a reader that reports what a test tells it to. No network runs here."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from signkiosk import Guess, Prediction, UsageError
from signkiosk.live.session import Session
from signkiosk.live.timeouts import Timeouts
from signkiosk.perception import Appearance, Presence, appearance
from signkiosk.readers.base import Candidate, Reader, Retraction
from signkiosk.readers.step import Step
from signkiosk.tracking.roi import RotatedRoi

THERE, NOBODY = Presence(True, True, True), Presence(False, False, False)
FRAME_S = 0.1
NAMES = ["Cab", "Baca"]


class Scripted(Reader):
    """Its records are what it should report. It reads "x" as "ks" once the word is over, and knows its list."""

    rate, active = 1 / FRAME_S, False

    def read(self, record):
        return record

    def flush(self):
        return []

    def reset(self):
        pass

    def guess(self):
        return Prediction(None, 0.0)

    def transcribe(self, letters):
        return Guess("".join(letter.label for letter in letters).strip().replace("x", "ks"), 0.9)

    def match(self, letters):
        self.matched = letters
        spelt = self.transcribe(letters).label
        entry = next((entry for entry in self.setup.step.entries if entry.lower() == spelt), None)
        return Prediction(entry, 0.9, (Guess(entry or self.setup.step.entries[0], 0.9),))

    def __init__(self, step):
        self.setup = SimpleNamespace(step=step)


class Listener:
    """An application that rebuilds the screen's text from the events, as docs/streams.md describes."""

    def __init__(self):
        self.words, self.open = [], ""

    def apply(self, event, spelling):
        if event.event == "sign" and not spelling:
            self.words.append(event.label)
        elif event.event == "sign":
            self.open = (self.open + {"space": " ", "del": ""}.get(event.label, event.label)).lstrip()
        elif event.event == "word":
            self.words, self.open = [*self.words, event.label], ""
        elif event.event == "undo":
            self.open = (self.open or self.words.pop()).removesuffix(event.label)
        elif event.event in ("clear", "leave"):
            self.words, self.open = [], ""

    @property
    def text(self):
        return " ".join(filter(None, [*self.words, self.open]))


class Visitor:
    def __init__(self, **timeouts):
        self.session, self.time = Session(Scripted(Step()), Timeouts(**timeouts), spelling=True), 0.0
        self.listener, self.events = Listener(), []

    def frame(self, found=(), presence=THERE):
        self.time += FRAME_S
        self.session.see(list(found), presence, self.time)

    def wait(self, seconds, presence=THERE):
        for _ in range(round(seconds / FRAME_S)):
            self.frame(presence=presence)

    def sign(self, *labels, presence=THERE):
        for label in labels:
            when = self.time + FRAME_S
            self.frame([Candidate(Prediction(label, 0.9, (Guess(label, 0.9),)), when, when, "evidence")], presence)

    def fumble(self, presence=THERE):
        when, top = self.time + FRAME_S, (Guess("a", 0.4), Guess("b", 0.3))
        self.frame([Candidate(Prediction(None, 0.4, top), when, when)], presence)

    def expect(self, **asked):
        step = Step.of(**asked)
        self.session.expect(step, Scripted(step), spelling=step.kind != "signs")

    def told(self, *kinds):
        """The events so far, as labels, reasons or kinds. A listener must agree with the screen."""
        for event in self.session.take_events():
            self.listener.apply(event, self.session.state().spelling)
            self.events.append(event)
        assert self.listener.text == self.text
        return [event.label or event.reason or event.event for event in self.events if event.event in kinds]

    @property
    def text(self):
        return self.session.state().transcript


@pytest.fixture
def visitor():
    return Visitor()


def test_a_word_stays_open_to_undo_through_a_pause(visitor):
    visitor.sign(*"caw")
    visitor.wait(2.5)
    visitor.session.undo()
    visitor.wait(2.5)
    visitor.sign("b")
    visitor.wait(3.2)
    assert (visitor.told("word"), visitor.text) == (["cab"], "cab")


def test_undo_opens_a_finished_word_again(visitor):
    visitor.sign(*"cax")
    visitor.session.done()
    visitor.session.undo()
    visitor.sign("e")
    visitor.session.done()
    assert (visitor.told("word", "undo"), visitor.text) == (["caks", "s", "cake"], "cake")


def test_a_slow_pick_and_a_hesitation_do_not_split_a_word(visitor):
    visitor.sign("c")
    visitor.fumble()
    visitor.wait(6)
    assert visitor.session.state().choices == ("a", "b")
    assert not visitor.session.pick("z")
    assert visitor.session.pick("a")
    visitor.wait(1.5)
    visitor.sign("b")
    visitor.wait(3.2)
    assert visitor.told("word") == ["cab"]


def test_none_of_these_and_undo_dismiss_the_choices_and_keep_the_text(visitor):
    visitor.sign("c")
    for dismiss in (visitor.session.reject, visitor.session.undo):
        visitor.fumble()
        dismiss()
        assert (visitor.session.state().choices, visitor.session.state().reason, visitor.text) == ((), None, "c")


def test_labels_of_several_characters(visitor):
    visitor.sign("ch", "a", "w", "del", "t", "space", "ll", "ch")
    visitor.session.undo()
    visitor.session.done()
    assert (visitor.told("word", "undo"), visitor.text) == (["w", "chat", "ch", "ll"], "chat ll")
    visitor.expect(spelling=True)
    visitor.sign("a", "space", "b")
    visitor.session.done()
    assert visitor.told("answer") == ["a b"]


def test_the_times_are_options():
    visitor = Visitor(word_pause=0.5, leave_after=1)
    visitor.sign("a")
    visitor.wait(1.2, NOBODY)
    assert visitor.told("word", "leave") == ["a", "leave"]
    for wrong in (0, -1, float("nan"), "3"):
        with pytest.raises(UsageError, match="word_pause must be a number of seconds"):
            Timeouts(word_pause=wrong)


@pytest.mark.parametrize("jump", [3600, 5, -10])
def test_frames_far_apart_are_two_visits_and_a_broken_word_is_no_answer(visitor, jump):
    visitor.expect(spelling=True)
    visitor.sign("a")
    visitor.time += jump
    visitor.sign("b")
    assert (visitor.told("arrive", "leave", "answer"), visitor.text) == (["arrive", "leave", "arrive"], "b")


def test_the_camera_s_state(visitor):
    visitor.session.lose_camera(0)
    assert visitor.session.state().camera == "waiting"
    visitor.expect(spelling=NAMES)
    visitor.sign(*"cab")
    for _ in range(2):
        visitor.session.lose_camera(2)
    assert visitor.session.state()[:3] == ("lost", False, "")
    visitor.frame()
    told = visitor.told("camera_lost", "word", "answer", "leave", "camera_back")
    assert told == ["camera_lost", "cab", "leave", "camera_back"]


def dressed(colour, x=160):
    return THERE._replace(appearance=appearance(np.full((240, 320, 3), colour, np.uint8), RotatedRoi(x, 60, 50)))


@pytest.mark.parametrize(
    ("away", "colour", "x", "text"),
    [
        (1.5, (40, 40, 200), 160, "b"),
        (0, (40, 40, 200), 260, "b"),
        (1.5, (185, 75, 55), 200, "ab"),
        (0, (40, 40, 200), 160, "ab"),
    ],
    ids=["another steps up", "the next in the queue", "the same looks away", "the light changes"],
)
def test_the_next_visitor_does_not_continue_the_last_one_s_text(visitor, away, colour, x, text):
    visitor.sign("a", presence=dressed((200, 80, 60)))
    visitor.wait(away, NOBODY)
    visitor.sign("b", presence=dressed(colour, x))
    assert (len(visitor.told("arrive")), visitor.text) == (3 - len(text), text)


def test_a_list_gives_its_entry_or_nothing_and_never_reaches_the_screen(visitor):
    visitor.expect(spelling=NAMES, prompt="Your name")
    for word in ("caa", "cab"):
        visitor.sign(*word)
        visitor.wait(3.2)
        assert (visitor.text, visitor.session.state().prompt) == (word, "Your name")
        assert not any(name in repr(visitor.session.state()) for name in NAMES)
    assert visitor.told("answer", "not_understood", "clear") == ["not_on_list", "clear", "Cab"]
    assert [event.top for event in visitor.events if event.event == "not_understood"] == [()]


def test_the_reader_matches_the_letters_that_undo_and_picks_have_left(visitor):
    visitor.expect(spelling=NAMES)
    visitor.sign(*"cw")
    visitor.session.undo()
    visitor.fumble()
    visitor.session.pick("a")
    visitor.sign("e")
    visitor.frame([Retraction(visitor.time)])
    visitor.sign("b")
    visitor.session.done()
    assert visitor.told("answer") == ["Cab"]
    assert [letter.evidence for letter in visitor.session.reader.matched] == ["evidence", None, "evidence"]


def test_a_number_waits_for_its_digits_and_must_have_its_length(visitor):
    visitor.expect(digits=4)
    for first, second in (("19", "88"), ("1", "9"), ("198", "88")):
        visitor.sign(*first)
        visitor.wait(5)
        visitor.sign(*second)
        visitor.session.done()
    assert visitor.told("answer", "not_understood") == ["1988", "wrong_length", "wrong_length"]


def test_a_menu_answers_in_the_application_s_spelling_and_the_visit_goes_on(visitor):
    visitor.sign("c")
    visitor.told()
    visitor.expect(signs=["A", "B"])
    visitor.fumble()
    visitor.session.pick("b")
    assert visitor.told("arrive", "leave", "clear", "answer") == ["arrive", "clear", "B"]
    assert visitor.session.state().menu == ("A", "B")


def test_practice_stays_out_of_the_text_and_the_word_waits(visitor):
    visitor.sign("c")
    visitor.session.pause(True)
    visitor.sign("x")
    visitor.wait(10)
    visitor.session.pause(False)
    visitor.sign(*"ab")
    visitor.session.pause(True)
    visitor.wait(5, NOBODY)
    assert (visitor.told("word"), visitor.session.state().paused) == (["cab"], False)


def test_what_was_not_understood_has_a_reason(visitor):
    visitor.fumble()
    visitor.fumble(THERE._replace(problem="too_dark"))
    assert visitor.told("not_understood") == ["unsure", "too_dark"]
    assert (visitor.events[-1].as_json()["reason"], visitor.session.state().reason) == ("too_dark", "too_dark")


STEPS = [{}, {"spelling": True}, {"spelling": NAMES}, {"digits": 2}, {"signs": ["A", "b"]}]
ACTIONS = st.one_of(
    st.tuples(st.just("sign"), st.lists(st.sampled_from([*"cabx1", "ch", "space", "del"]), min_size=1, max_size=4)),
    st.tuples(st.sampled_from(["wait", "away", "skip"]), st.sampled_from([0.5, 2, 3.5, 9])),
    st.tuples(st.just("skip"), st.sampled_from([-20, 3600])),
    st.tuples(st.just("expect"), st.sampled_from(STEPS)),
    st.tuples(st.just("pause"), st.booleans()),
    st.tuples(st.sampled_from(["undo", "fumble", "pick", "retract"]), st.none()),
    st.tuples(st.sampled_from(["undo", "reject", "done", "clear", "finish", "lose", "swap"]), st.none()),
)


def perform(visitor, action, value):
    session, stranger = visitor.session, Appearance(RotatedRoi(visitor.time * 1e4, 0, 9), np.zeros(64))
    {
        "sign": lambda: visitor.sign(*("a" if session.state().menu else value)),
        "wait": lambda: visitor.wait(value),
        "away": lambda: visitor.wait(value, NOBODY),
        "skip": lambda: setattr(visitor, "time", visitor.time + value),
        "expect": lambda: visitor.expect(**value),
        "pause": lambda: session.pause(value),
        "fumble": visitor.fumble,
        "pick": lambda: session.pick("a"),
        "retract": lambda: visitor.frame([Retraction(visitor.time - FRAME_S)]),
        "lose": lambda: session.lose_camera(visitor.time),
        "swap": lambda: visitor.frame(presence=THERE._replace(appearance=stranger)),
    }.get(action, lambda: getattr(session, action)())()


@settings(max_examples=300)
@given(st.lists(ACTIONS, min_size=8, max_size=40))
def test_a_listener_that_applies_the_events_has_the_screen_s_text(actions):
    visitor = Visitor()
    for action, value in actions:
        perform(visitor, action, value)
        visits = visitor.told("arrive", "leave")
        assert visitor.session.state().present == (visits[-1:] == ["arrive"])
    present = False
    for event in visitor.events:
        if not event.event.startswith("camera"):
            assert present == (event.event != "arrive")
            present = event.event != "leave"
