"""The sequence reader of `letters` on spelt clips, each read by the exported fold that held its signer out.

The clips' landmarks are those that training tracked, with the same networks and code as `predict` uses.
"""

import time
from collections import defaultdict
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

import signkiosk
from benchmarks import digit_strings, wlasl_spelling
from benchmarks.common import save, tally
from benchmarks.letters import asl_run
from signkiosk.arrays import Array
from signkiosk.datasets import Sample
from signkiosk.live.session import Session
from signkiosk.live.timeouts import Timeouts
from signkiosk.manifest import Accuracy
from signkiosk.perception import Presence
from signkiosk.readers.base import Candidate
from signkiosk.readers.spelt_files import spelt_text
from signkiosk.readers.step import Step
from signkiosk.recogniser import Recogniser
from signkiosk.scoring import accuracy, describe
from signkiosk.spelling.scores import letter_accuracy

DESIGN_SIGNERS = ("f1", "a1", "b1", "b2")
"""With every second `slow` word, these chose the design. The other clips only score it."""
LIST_LENGTH, LISTS_A_CLIP = 300, 10
_COMMON_LETTERS = "aeioulnrst"


class Reading(NamedTuple):
    sample: Sample
    pace: str
    design: bool
    recogniser: Recogniser
    records: Array
    letters: list[Candidate]
    text: str

    @property
    def truth(self) -> str:
        return self.sample.label or ""


def read(recogniser: Recogniser, records: Array) -> tuple[list[Candidate], str]:
    reader = recogniser.reader(Step())
    letters = [found for found in reader.read_clip(records) if isinstance(found, Candidate)]
    return letters, spelt_text(reader, letters).label or ""


def readings() -> Iterator[Reading]:
    run = asl_run()
    plan = run.outcome.spellers
    slow = sorted(clip.sample.path for clip in plan.clips if clip.sample.path.parent.name == "slow")
    for fold in run.outcome.scored:
        if plan.held_out(fold):
            recogniser = signkiosk.load(run.export(fold.name), allow="a-z", threads=1).recognisers[0]
            for clip in plan.held_out(fold):
                sample, records = clip.sample, np.load(clip.observations)[0]
                design = sample.signer in DESIGN_SIGNERS or sample.path in slow[::2]
                yield Reading(sample, sample.path.parent.name, design, recogniser, records, *read(recogniser, records))


def letters_right(pairs: list[tuple[str, str]], method: str) -> Accuracy:
    score = letter_accuracy([(tuple(map(ord, text)), tuple(map(ord, read))) for text, read in pairs], method)
    print(describe(score), flush=True)
    return score


def accuracy_scores(found: list[Reading], of: str) -> list[Accuracy]:
    slow, fluent, single = ([one for one in found if one.pace == pace] for pace in ("slow", "fluent", "single"))
    return [
        letters_right([(one.truth, one.text) for one in slow], f"slow words, letter accuracy, {of}"),
        letters_right([(one.truth, one.text) for one in fluent], f"fluent words, letter accuracy, {of}"),
        tally([one.truth == one.text for one in single], f"single letters, exactly, {of}"),
        tally([one.truth == one.text for one in single if one.truth in "jz"], f"j and z, exactly, {of}"),
        tally([one.truth == one.text for one in slow], f"slow words, whole, {of}"),
        tally([one.truth == one.text for one in fluent], f"fluent words, whole, {of}"),
    ]


def match(one: Reading, entries: list[str]) -> str | None:
    reader = one.recogniser.reader(Step("spelling", entries=tuple(entries)))
    return reader.match(one.letters).label if one.letters else None


def lexicon_trials(one: Reading, glosses: list[str], rng: np.random.Generator) -> dict[str, float]:
    """The mean over lists drawn at random, each tried with the word, without it, and with a near miss in its place."""
    trials = defaultdict(list)
    for _ in range(LISTS_A_CLIP):
        others = [gloss for gloss in rng.choice(glosses, LIST_LENGTH + 1, replace=False).tolist() if gloss != one.truth]
        rivals, place = others[: LIST_LENGTH - 1], rng.integers(len(one.truth))
        changed = rng.choice([letter for letter in _COMMON_LETTERS if letter != one.truth[place]])
        answer = match(one, [*rivals, one.truth])
        trials["right"].append(answer == one.truth)
        trials["wrong"].append(answer not in (one.truth, None))
        trials["refused when not listed"].append(match(one, others[:LIST_LENGTH]) is None)
        near_miss = one.truth[:place] + changed + one.truth[place + 1 :]
        trials["refused when a near miss is listed"].append(match(one, [*rivals, near_miss]) is None)
    return {name: float(np.mean(outcomes)) for name, outcomes in trials.items()}


def lexicon_scores(trials: list[dict[str, float]], of: str) -> list[Accuracy]:
    """The interval is that of the clips: the lists of one clip are not independent trials."""
    return [
        tally_of_shares([trial[name] for trial in trials], f"list of {LIST_LENGTH}, {name}, {of}") for name in trials[0]
    ]


def tally_of_shares(shares: list[float], method: str) -> Accuracy:
    score = accuracy(sum(shares), len(shares), method)
    print(describe(score), flush=True)
    return score


def stream_scores(found: list[Reading]) -> dict[str, object]:
    """Each clip's records go through a session, frame by frame."""
    shown, final, delays, spent, frames = defaultdict(list), defaultdict(list), [], 0.0, 0
    for one in found:
        session, began = Session(one.recogniser.reader(Step()), Timeouts(), spelling=True), time.process_time()
        for record in one.records:
            session.see(record, Presence(True, True, True), float(record["time"]))
        screen = session.state().transcript
        session.finish()
        spent, frames = spent + time.process_time() - began, frames + len(one.records)
        events = list(session.take_events())
        delays += [event.time - event.start for event in events if event.event == "sign" and event.label not in "jz"]
        shown[one.pace].append((one.truth, screen.replace(" ", "")))
        final[one.pace].append((one.truth, "".join(event.label for event in events if event.event == "word")))
    texts = {"the screen at the last frame": shown, "`word` events": final}
    return {
        "scores": [letters_right(texts[of][pace], f"streams, {pace}, {of}") for of, pace in product(texts, shown)],
        "seconds from a letter's start to its event": _percentiles(delays),
        "reader's CPU ms a frame": round(1000 * spent / frames, 3),
    }


def match_times(found: list[Reading], glosses: list[str], rng: np.random.Generator) -> dict[str, object]:
    """From the last frame to the answer. The entries are glosses and pairs of halves of glosses, as long as names."""
    entries = dict.fromkeys(glosses)
    while len(entries) < 10_000:
        first, second = rng.choice(glosses, 2)
        entries[first[:4] + second[-4:]] = None
    began = time.process_time()
    found[0].recogniser.reader(step := Step("spelling", entries=tuple(entries)))
    building, times = time.process_time() - began, []
    for one in found:
        reader, began = one.recogniser.reader(step), time.process_time()
        if letters := reader.read_clip(one.records):
            reader.match(letters)
            times.append(1000 * (time.process_time() - began))
    return {"CPU ms to read and match": _percentiles(times), "CPU ms to prepare the list": round(1000 * building)}


def _percentiles(values: list[float]) -> dict[str, float]:
    return {f"{rank}%": round(float(np.percentile(values, rank)), 2) for rank in (50, 90, 100)}


def main() -> None:
    found, glosses, rng = list(readings()), wlasl_spelling.glosses(), np.random.default_rng(0)
    words = [one for one in found if len(one.truth) >= 4]
    trials = [lexicon_trials(one, glosses, rng) for one in words]
    scores = []
    for of, chosen in {"all": (True, False), "scored clips": (False,), "design clips": (True,)}.items():
        scores += accuracy_scores([one for one in found if one.design in chosen], of)
        scores += lexicon_scores([trial for trial, one in zip(trials, words, strict=True) if one.design in chosen], of)
    for pace in ("slow", "fluent"):
        scores += lexicon_scores([trial for trial, one in zip(trials, words, strict=True) if one.pace == pace], pace)
    by_signer = defaultdict(list)
    for one in found:
        by_signer[f"{one.sample.signer}, {one.pace}"].append((one.truth, one.text))
    final = signkiosk.load(asl_run().export(), allow="a-z", threads=1).recognisers[0]
    silent = [not read(final, clip.records())[1] for clip in wlasl_spelling.test_signs()]
    save(
        "spelling",
        {
            "scores": [*scores, tally(silent, "silent on signs of WLASL's test split")],
            "digits": digit_strings.scores(asl_run()),
            "signers": [letters_right(pairs, name) for name, pairs in sorted(by_signer.items())],
            "streams": stream_scores(found),
            "10,000 entries": match_times(words, glosses, rng),
            "misread": {
                f"{one.pace}/{one.sample.path.stem}": f"{one.truth} as {one.text}"
                for one in found
                if one.truth != one.text
            },
        },
    )


if __name__ == "__main__":
    main()
