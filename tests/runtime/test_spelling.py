"""The shipped sequence reader, on a drawn hand's records and on drawn clips."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import signkiosk
from signkiosk.live.session import Session
from signkiosk.live.timeouts import Timeouts
from signkiosk.perception import Presence
from signkiosk.preprocess import spelling
from signkiosk.readers.spelt_files import spelt_text
from signkiosk.readers.step import Step
from tests.spelt import moving, nobody, pose, word
from tests.support import cli, hand, records, wall, write_clip, write_picture

NAMES = ("Bailly", "Wall", "Abbay", "Lilly")


@pytest.fixture(scope="module")
def file(shipped):
    return shipped / "letters.signkiosk"


@pytest.fixture(scope="module")
def model(file):
    return signkiosk.load(file, threads=1)


def read(model, frames, **step):
    reader = model.recognisers[0].reader(Step.of(**step))
    return spelt_text(reader, reader.read_clip(frames)).label


def session_of(model, **step):
    session = Session(model.recognisers[0].reader(Step()), Timeouts(), spelling=True)
    session.expect(step := Step.of(**step), model.recognisers[0].reader(step), spelling=True)
    return session


def play(session, *parts):
    for record in np.concatenate(parts):
        session.see(record, Presence(True, True, True), float(record["time"]))
    return list(session.take_events())


def labels(events, kind):
    return [event.label for event in events if event.event == kind]


@pytest.mark.parametrize("pace", [0.125, 0.3, 1, 3])
@pytest.mark.parametrize("left", [False, True])
def test_any_pace_with_either_hand(model, pace, left):
    assert read(model, moving(word("wably", pace), left=left)) == "wably"


@pytest.mark.parametrize("rate", [12, 15, 60])
def test_any_frame_rate(model, rate):
    assert read(model, moving(word("wably", 0.3), rate=rate)) == "wably"


@settings(max_examples=10)
@given(start=st.floats(0.5, 1.2), seconds=st.floats(0.3, 1.4))
def test_a_camera_that_stalls_does_not_double_a_held_letter(model, start, seconds):
    frames = moving(word("l", 3.5))
    frames = frames[(frames["time"] < start) | (frames["time"] > start + seconds)]
    assert read(model, frames) == "l"
    assert labels(play(session_of(model), frames), "sign") == ["l"]


@pytest.mark.parametrize("pace", [0.6, 1.5])
@pytest.mark.parametrize("last", "bl")
def test_a_double_letter_by_a_slide_or_a_bounce(model, pace, last):
    bounce = [(0.15, pose(last, down=-0.6, turn=(0, -20, 0))), (0.15, pose(last)), (pace, pose(last))]
    assert read(model, moving(word(f"wa{last}{last}", pace))) == f"wa{last}{last}"
    assert read(model, moving(word(f"wa{last}", pace) + bounce)) == f"wa{last}{last}"


def test_scenery_that_only_passes_for_a_hand_spells_nothing(model):
    frames = moving(word("wab", 0.6))
    frames["hands"]["presence"][:, 0] = np.resize([0.86, 0.9, 0.93, 0.96], len(frames))
    assert read(model, frames) is None
    assert not labels(play(session_of(model), frames, nobody(4.5, frames["time"][-1])), "sign")


def test_a_finger_that_passes_for_a_higher_and_busier_hand_is_not_read(model):
    frames = moving(word("wa", 1))
    frames["hands"][:, 1] = moving(word("lby" * 4, 0.2))["hands"][: len(frames), 0]
    frames["hands"]["points"][:, 1] *= 0.5
    frames["hands"]["presence"][:, 1], frames["identities"][:, 1] = np.resize([0.8, 0.96, 0.85], len(frames)), 1
    assert read(model, frames) == "wa"


@pytest.mark.parametrize(("gloved", "least", "text"), [(False, 1, "wab"), (True, 0.5, "wab"), (True, 1, None)])
def test_a_gloved_hand_spells_only_clear_letters(model, monkeypatch, gloved, least, text):
    monkeypatch.setattr("signkiosk.readers.spelling._CLEAR_LETTER", least)
    frames = moving(word("wab", 0.6))
    frames["poorly_seen"] = gloved
    assert read(model, frames) == text
    assert labels(play(session_of(model), frames, nobody(4.5, frames["time"][-1])), "sign") == list(text or "")


def test_j_is_an_i_that_moves(model):
    hook = [(0.2, pose("i", 0, 0.5, (-50, 60, -10))), (0.2, pose("i", 0.5, 0.4, (-140, 20, 30)))]
    assert read(model, moving(word("ai", 0.5))) == "ai"
    assert read(model, moving([*word("ai", 0.5), *hook, (0.3, hook[-1][1])])) == "aj"


def test_z_is_traced(model):
    def pointing(right, down):
        points = pose("l", right, down, (0, 25, 0))
        points[1:5] = pose("v", right, down, (0, 25, 0))[1:5]
        return points

    strokes = [(0.25, pointing(*corner)) for corner in ((0, 0), (-1.3, 0), (0, 1.1), (-1.3, 1.1), (-1.3, 1.1))]
    assert read(model, moving(word("a", 0.6) + strokes)) == "az"
    assert read(model, moving(word("la", 0.35) + strokes)) == "laz"


def test_twins_follow_the_step_or_else_the_rest_of_the_word(model):
    assert read(model, moving(word("vwwv", 0.7)), digits=4) == "2662"
    assert read(model, moving(word("vwwv", 0.7)), spelling=True) == "vwwv"
    assert read(model, moving(word("vw5", 0.7))) == "265"
    assert read(model, moving(word("vwy", 0.7))) == "vwy"


def test_a_hand_says_nothing_while_it_rises_falls_or_waves(model):
    low = pose("5", 1, 4, (-50, 60, 50))
    wave = [(0.2, pose("5", side, 0, (0, 0, 25 * side))) for side in (-0.8, 0.8) * 4]
    assert read(model, moving([(0, low), *wave, (0.5, low)])) is None
    assert read(model, moving([(0, low), (0.2, low), *word("lab", 0.6), (0.5, low)])) == "lab"


def test_the_other_hand_is_ignored_even_where_the_spelling_one_is_lost(model):
    frames = moving(word("wably", 0.3))
    frames["hands"][:, 1] = moving([(0, pose("v", -3, 2)), (9, pose("v", -3, 2))], left=True)["hands"][: len(frames), 0]
    frames["identities"][:, 1] = 1
    frames["hands"]["presence"][20:23, 0] = 0
    frames["hands"][::2], frames["identities"][::2] = frames["hands"][::2, ::-1], frames["identities"][::2, ::-1]
    assert read(model, frames) == "wably"


@given(st.integers(1, 60), st.sampled_from([0.15, 0.6, 2]))
def test_condensing_never_depends_on_later_steps(cut, pace):
    path = spelling.spelling_hand(moving(word("wab", pace)))
    counts, early = (spelling.condensed(spelling.HandPath(*(part[:end] for part in path)))[1] for end in (None, cut))
    assert counts.sum() == len(path.seen)
    assert early[:-1].tolist() == counts[: len(early) - 1].tolist()


@pytest.mark.parametrize("pace", [0.3, 1, 4])
def test_a_stream_shows_each_letter_once_and_soon_and_then_gives_the_word(model, pace):
    frames = moving(word("wably", pace))
    events = play(session_of(model), frames, nobody(4.5, frames["time"][-1]))
    assert labels(events, "sign") == list("wably")
    assert labels(events, "word") == ["wably"]
    formed = np.arange(5) * pace
    assert (np.array([event.time for event in events if event.event == "sign"]) - formed).max() < 0.4


def test_an_undone_letter_stays_undone_while_the_hand_still_holds_it(model):
    session, frames = session_of(model, spelling=NAMES), moving([*word("way", 1), (2, pose("y")), *word("ll", 1)])
    events = play(session, frames[:90])
    session.undo()
    events += play(session, frames[90:], nobody(4.5, frames["time"][-1]))
    assert labels(events, "word") == ["wall"]
    assert labels(events, "answer") == ["Wall"]


def test_a_word_goes_on_after_the_hand_was_lowered(model):
    first, second = moving(word("bai", 0.6)), moving(word("lly", 0.6), start=3.5)
    events = play(session_of(model, spelling=NAMES), first, nobody(1.6, 1.8), second, nobody(4.5, 5.3))
    assert labels(events, "answer") == ["Bailly"]


def test_a_name_that_is_not_listed_is_not_understood_and_shows_no_entry(model):
    frames = moving(word("willy", 0.8))
    events = play(session_of(model, spelling=NAMES), frames, nobody(4.5, frames["time"][-1]))
    assert [(event.label, event.top) for event in events if event.event == "not_understood"] == [(None, ())]
    assert not labels(events, "answer")


@settings(max_examples=15)
@given(st.lists(st.sampled_from(["undo", "done", "clear", "lower", *"wabl"]), max_size=8))
def test_whatever_the_visitor_does_no_more_letters_stand_than_were_made(model, actions):
    session, time, made = session_of(model), 0.0, 0
    for action in actions:
        if len(action) > 1 and action != "lower":
            getattr(session, action)()
            continue
        frames = nobody(1, time) if action == "lower" else moving(word(action, 1), start=time + 1 / 30)
        play(session, frames)
        time, made = frames["time"][-1], made + (action != "lower")
    session.done()
    assert len(session.state().transcript.replace(" ", "")) <= made


@pytest.fixture(scope="module")
def spelt_clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spelt")
    for text in ("way", "bay"):
        write_clip(folder / f"{text}.mp4", [hand(letter) for letter in text for _ in range(15)])
    (folder / "labels.csv").write_text("path,label,signer\nway.mp4,Way,ann\nbay.mp4,Bay,bo\n")
    (folder / "names.txt").write_text("Wäy\n\nO'Neil\n", encoding="utf-8")
    return folder


def test_predict_gives_a_clip_s_text_or_its_entry(model, file, spelt_clips, tmp_path):
    assert model.predict(spelt_clips / "bay.mp4").label == "bay"
    assert model.predict(spelt_clips / "bay.mp4", lexicon=["Bay", "Lee"]).label == "Bay"
    assert model.predict(write_clip(tmp_path / "empty.mp4", [wall()] * 3)).label is None
    printed = cli("predict", spelt_clips, "--model", file, "--lexicon", spelt_clips / "names.txt", "--json").stdout
    assert [(answer["label"], len(answer["top"])) for answer in records(printed)] == [(None, 2), ("Wäy", 2)]
    with pytest.raises(signkiosk.InputError, match="not a clip"):
        model.predict(write_picture(tmp_path / "b.png", hand("b")), lexicon=["Bay"])


def test_live_answers_from_a_lexicon(file, spelt_clips):
    printed = cli("live", spelt_clips / "way.mp4", "--model", file, "--lexicon", spelt_clips / "names.txt", "--json")
    said = {event["event"]: event.get("label") for event in records(printed.stdout)}
    assert (said["word"], said["answer"]) == ("way", "Wäy")


def test_evaluate_scores_letters_words_and_a_lexicon(file, spelt_clips):
    printed = cli("evaluate", spelt_clips, "--model", file, "--lexicon", spelt_clips / "names.txt", "--json").stdout
    (scores,) = records(printed)
    assert (scores["letter_accuracy"], scores["word_accuracy"], scores["accuracy"]) == (1, 1, 1)
    assert scores["lexicon"] == {"right": 1, "wrong": 0, "refused": 1}
    assert "letter accuracy" in cli("evaluate", spelt_clips, "--model", file).stdout


def test_a_lexicon_needs_an_alphabet_that_is_tracked(shipped):
    for path in (None, shipped / "words.signkiosk"):
        with pytest.raises(signkiosk.UsageError, match="such as letters"):
            signkiosk.load(path, lexicon=NAMES)


def test_real_spelling_is_read(model, real_data):
    """These clips were trained on, so this only guards the path from a video to its text."""
    for text in ("all", "his", "mail", "test", "year"):
        assert model.predict(real_data / f"spelling/slow/{text}.mp4").label == text
