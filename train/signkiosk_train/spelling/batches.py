"""Training batches: rows of synthetic and real utterances, as other cameras and the tracker would give them."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from signkiosk.arrays import Array
from signkiosk.preprocess import spelling
from signkiosk.preprocess.spelling import LONGEST_GROUP, MARGIN, RATE, HandPath
from signkiosk.tracking import shapes
from signkiosk_train.recipes.geometry import finger_changes, viewpoints, with_other_fingers
from signkiosk_train.spelling import synthesis
from signkiosk_train.spelling.alphabet import Alphabet
from signkiosk_train.spelling.keyframes import BLANK, IDLE, UNKNOWN, Utterance

ROWS, STEPS, LETTERS = 10, 160, 40
"""Of a batch, and the most that one row has."""
BATCHES = 150
"""Of an epoch."""

# How many utterances an epoch has of each kind. Each is used about six times, from another viewpoint each time.
_QUICK, _SLOW, _FIDGETS = 650, 300, 50
_REAL_WORDS, _REAL_LETTERS, _REAL_TRACED, _REAL_SILENCES = 240, 70, 12, 45
_MOST_REPEATS = 2  # of a real clip in an epoch
_SLOWEST_WORD_S = 0.9  # a slower one gives only its handshapes, as CTC would teach the reader blanks for its holds
_WRONG_HAND_SHARE = 0.03
_SHORTEST_ROOM = 12  # steps


class Clip(NamedTuple):
    """A real clip. Its text is empty if it shows no spelling."""

    path: HandPath
    text: list[int]
    source: str

    @property
    def pace(self) -> float:
        """Seconds for each letter, with the time of one more for the rise and the fall."""
        return float(self.path.seen.sum() / RATE / (len(self.text) + 1))


class Batch(NamedTuple):
    """What one training step takes."""

    steps: Array
    """(ROWS, STEPS, width) features."""
    targets: Array
    """(ROWS, 2 * STEPS + LETTERS): what each step shows, whether CTC scores it, and the text that CTC scores."""


class _Condensed(NamedTuple):
    path: HandPath
    counts: Array
    shown: Array
    text: list[int]
    """Empty where `shown` says all: CTC would teach the reader to break a long hold down to one step."""


def epoch(alphabet: Alphabet, clips: Sequence[Clip], rng: np.random.Generator) -> Iterator[Batch]:
    """`BATCHES` of them, from new utterances."""
    quick = [synthesis.spell(alphabet, synthesis.QUICK, rng) for _ in range(_QUICK)]
    slow = [synthesis.spell(alphabet, synthesis.SLOW, rng)._replace(text=[]) for _ in range(_SLOW)]
    made = [_tracked(said, rng) for said in quick + slow + [synthesis.fidget(alphabet, rng) for _ in range(_FIDGETS)]]
    kinds = [[clip for clip in clips if len(clip.text) == letters] for letters in (0, 1)]
    kinds.append([clip for clip in clips if len(clip.text) > 1 and clip.pace < _SLOWEST_WORD_S])
    kinds.append([clip for clip in clips if clip.text in ([alphabet.j], [alphabet.z])])
    for kind, count in zip(kinds, (_REAL_SILENCES, _REAL_LETTERS, _REAL_WORDS, _REAL_TRACED), strict=True):
        if kind:
            chosen = rng.integers(len(kind), size=min(count, _MOST_REPEATS * len(kind)))
            made += [_tracked(_retimed(kind[index], rng), rng) for index in chosen]
    pool = [said for said in map(_condensed, made) if len(said.counts) >= 2 * len(said.text)]
    pool.sort(key=lambda said: len(said.counts))
    for _ in range(BATCHES):
        points, seen, counts, targets = map(np.stack, zip(*(_row(pool, rng) for _ in range(ROWS)), strict=True))
        yield Batch(spelling.features(HandPath(points, seen), counts), targets)


def _condensed(said: Utterance) -> _Condensed:
    path, counts = spelling.condensed(HandPath(said.points.astype(np.float32), said.seen))
    return _Condensed(path, counts, said.shown[counts.cumsum() - (counts + 1) // 2], said.text)


def _row(pool: list[_Condensed], rng: np.random.Generator) -> tuple[Array, ...]:
    """Utterances with pauses between them. `pool` has the shortest first."""
    points, seen, counts = np.zeros((STEPS, 21, 3), np.float32), np.zeros(STEPS, bool), np.ones(STEPS)
    shown, scored, text = np.full(STEPS, BLANK), np.zeros(STEPS), np.full(LETTERS, UNKNOWN)
    step, letter = MARGIN, 0
    while (room := STEPS - MARGIN - step) >= _SHORTEST_ROOM:
        fitting = bisect_right(pool, room, key=lambda said: len(said.counts))
        if not fitting or letter + len((said := pool[rng.integers(fitting)]).text) > LETTERS:
            break
        there = slice(step, step + len(said.counts))
        points[there], seen[there], counts[there] = _filmed(said.path.points, rng), said.path.seen, said.counts
        shown[there], scored[there] = said.shown, bool(said.text)
        text[letter : letter + len(said.text)] = said.text
        step, letter = there.stop + int(rng.integers(MARGIN + 1, 11)), letter + len(said.text)
        counts[there.stop + MARGIN : step] = rng.choice([1, LONGEST_GROUP])
    return points, seen, counts, np.concatenate([shown, scored, text], dtype=np.float32)


def _retimed(clip: Clip, rng: np.random.Generator) -> Utterance:
    """A little faster or slower. The middle of a clip of one letter is taken to show it."""
    seen = np.flatnonzero(clip.path.seen)
    steps = max(round((seen[-1] + 1 - seen[0]) * rng.lognormal(0, 0.3)), 3 * len(clip.text), 2)
    path = spelling.resampled(seen / RATE, clip.path.points[seen], np.linspace(seen[0], seen[-1], steps) / RATE)
    shown = np.full(steps, UNKNOWN if clip.text else IDLE)
    if len(clip.text) == 1:
        shown[steps // 4 : 5 * steps // 6] = clip.text
    return Utterance(*path, clip.text if len(clip.text) > 1 else [], np.where(path.seen, shown, UNKNOWN))


def _filmed(points: Array, rng: np.random.Generator) -> Array:
    """By another hand, and from another side."""
    lengths, bends = finger_changes(rng, (1,), 0.06)
    spread = 0.8 if rng.random() < 0.7 else 1.6
    turn = viewpoints(rng, 1, (14 * spread, 20 * spread, 14 * spread), 0.07)[0]
    turn[:, 0] *= rng.lognormal(0, 0.3 if rng.random() < 0.1 else 0.04)  # a picture of the wrong shape
    wrist = points[:, :1]
    filmed: Array = (with_other_fingers(points, lengths, bends) - wrist) @ turn + wrist * (1, 1, 0)
    return filmed * shapes.MIRROR if rng.random() < _WRONG_HAND_SHARE else filmed


def _tracked(said: Utterance, rng: np.random.Generator) -> Utterance:
    """With the tracker's jitter and glitches, a slow camera's missing frames, and a hand that is lost in a hold."""
    steps, seen = len(said.seen), said.seen.copy()
    noise = gaussian_filter1d(rng.standard_normal((steps, 20, 3), np.float32), rng.uniform(0.3, 2), 0)
    noise *= np.exp(rng.uniform(np.log(0.008), np.log(0.11))) * np.array([1, 1, 2], np.float32)
    noise[rng.random(steps) < rng.choice([0, 0.02, 0.06])] *= 4
    points = with_other_fingers(said.points, np.ones(1, np.float32), noise * np.tile([0.3, 1, 1, 1], 5)[:, None])
    points[..., :2] += rng.normal(0, rng.uniform(0, 0.025) * shapes.size(points[0]), (steps, 1, 2))
    if rng.random() < 0.35 and len(kept := np.flatnonzero(seen & (rng.random(steps) < rng.uniform(0.6, 0.9)))) > 1:
        points = spelling.resampled(kept / RATE, points[kept], np.arange(steps) / RATE).points
    later = said.shown[12:]
    if len(held := np.flatnonzero((said.shown[: len(later)] == later) & (later >= 0))) and rng.random() < 0.2:
        start = rng.choice(held) + 3
        seen[start : start + rng.integers(3, 9)] = False
    return said._replace(points=points, seen=seen)
