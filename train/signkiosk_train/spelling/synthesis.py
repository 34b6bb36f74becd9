"""Spelling made up from still handshapes: the key poses of letters, of what comes between, and of fidgeting.

Times are in seconds, places in palm lengths and angles in radians.
"""

import numpy as np

from signkiosk.arrays import Array
from signkiosk_train.spelling import asl, poses
from signkiosk_train.spelling.alphabet import Alphabet
from signkiosk_train.spelling.keyframes import BLANK, IDLE, Key, Utterance, animate
from signkiosk_train.spelling.poses import PITCH, ROLL, TURN, TWIST, ZOOM, X, Y

FLUENT_S = 0.45
QUICK, SLOW = (0.1, FLUENT_S), (FLUENT_S, 3.4)
"""Ranges of pace, in seconds for each letter."""

_LONGEST_S = 4.2  # of a text of more than one letter
_COMMON_LETTERS, _COMMON_SHARE = "aeeimnnorst", 0.3  # they are also those that look most alike
_DIGITS_SHARE = 0.12
_DOUBLE_SHARE = 0.06
_FLICKER_SHARE = 0.3  # of long holds


def spell(alphabet: Alphabet, paces: tuple[float, float], rng: np.random.Generator) -> Utterance:
    """A random text at a random pace within that range."""
    pace = float(np.exp(rng.uniform(*np.log(paces))))
    text = _text(alphabet, max(min(int(rng.integers(1, 11)), int(_LONGEST_S / pace)), 1), rng)
    hand = _Hand(alphabet, pace, rng)
    hand.spell(text)
    return hand.utterance(text)


def fidget(alphabet: Alphabet, rng: np.random.Generator) -> Utterance:
    """A hand that comes up, wanders or waves, and says nothing."""
    hand = _Hand(alphabet, rng.uniform(0.2, 1), rng)
    hand.fidget(rng.uniform(0.6, 3))
    said = hand.utterance([])
    return said._replace(shown=np.full_like(said.shown, IDLE))


def _text(alphabet: Alphabet, length: int, rng: np.random.Generator) -> list[int]:
    """Letters come in any order, so that the reader's likelihood favours no word and no name."""
    digits = alphabet.digits and (not alphabet.letters or rng.random() < _DIGITS_SHARE)
    text: list[int] = rng.choice(alphabet.digits if digits else alphabet.letters, length).tolist()
    if not digits and alphabet.is_asl:
        common = [alphabet.index[name] for name in _COMMON_LETTERS if name in alphabet.index]
        text = np.where(rng.random(length) < _COMMON_SHARE, rng.choice(common, length), text).tolist()
    for index in np.flatnonzero(rng.random(length - 1) < _DOUBLE_SHARE):
        text[index + 1] = text[index]
    return text


class _Hand:
    """Collects key poses. Each method starts from the last key."""

    def __init__(self, alphabet: Alphabet, pace: float, rng: np.random.Generator) -> None:
        self._alphabet, self._pace, self._rng = alphabet, pace, rng
        self._fluent = pace < FLUENT_S
        self._keys: list[Key] = []
        self._change = min(pace * rng.uniform(0.5, 0.95), rng.uniform(0.05, 0.8))

    def spell(self, text: list[int]) -> None:
        rng, letters = self._rng, self._letters(text)
        rises, falls = rng.random(2) < (0.35 if self._fluent else 0.5)
        relaxes = 0 if self._fluent else rng.choice([0, 0.3, 0.9], p=[0.55, 0.3, 0.15])
        if rises:
            self._rise(letters[0])
        for index, (label, pose) in enumerate(zip(text, letters, strict=True)):
            change = self._change * rng.uniform(0.7, 1.3)
            hold = max(self._pace * rng.lognormal(0, 0.25) - change, 0.01)
            if index in (0, len(text) - 1) and self._fluent:
                hold += rng.exponential(0.1) + rng.uniform(0, 2) * (rng.random() < 0.15)
            if index and label == text[index - 1] and label not in (self._alphabet.j, self._alphabet.z):
                pose = self._double(change)
                letters[index + 1 :, X] += pose[X] - letters[index, X]
            elif index and rng.random() < relaxes:
                self._relax(pose, rng.uniform(0.5, 1))
            if label == self._alphabet.j:
                self._trace_j(label, pose, change, hold)
            elif label == self._alphabet.z:
                self._trace_z(label, pose, change, hold)
            else:
                self._key(change, pose, label)
                self._hold(hold)
        if falls:
            self._fall()

    def fidget(self, seconds: float) -> None:
        rng = self._rng
        base = self._alphabet.idle(1, rng)[0]
        base[[PITCH, TWIST, ROLL]] = rng.normal((0.3, 0.5, 0.3), (0.5, 0.8, 0.6)) * (rng.random() < 0.6)
        wide, waves = rng.choice([0.05, 0.4, 1.2]), rng.random() < 0.25
        if rng.random() < 0.6:
            self._rise(base)
        self._key(self._change, base)
        while sum(key.wait for key in self._keys) < seconds:
            pose = base + (self._alphabet.idle(1, rng)[0] - base) * rng.random() * (not waves) * min(2 * wide, 1)
            pose[[X, Y, ROLL]] += rng.normal(0, (wide, 0.7 * wide, 0.4 * wide))
            self._key(rng.uniform(0.15, 0.3 if waves else 0.8), pose)
        if rng.random() < 0.6:
            self._fall()

    def utterance(self, text: list[int]) -> Utterance:
        return animate(self._keys, text, 0.16 * self._change, self._fluent, self._rng)

    def _letters(self, text: list[int]) -> Array:
        """(letters, poses.WIDTH) as one signer might make them."""
        rng, alphabet, count = self._rng, self._alphabet, len(text)
        if alphabet.is_asl:
            letters = asl.draw(alphabet, text, self._fluent, rng)
        else:
            letters = alphabet.draw(np.array(text), rng, fluent=self._fluent)
        bend = rng.normal(0, 0.1, (1, 1, 3)) + rng.normal(0, 0.1, (count, 1, 3)) + rng.normal(0, 0.06, (count, 5, 3))
        letters = poses.flexed(letters, bend * [1.4, 0.8, 0.6])
        if self._fluent:
            padded = np.concatenate([letters[:1], letters, letters[-1:]])
            sloppy = rng.uniform(0, 0.35) * min(0.2 / self._pace, 1)
            for neighbour in (padded[:-2], padded[2:]):
                shares = sloppy * rng.random((count, poses.FINGERS)) ** 2 * [1.2, 0.8, 0.8, 0.9, 1.4]
                letters += (neighbour - padded[1:-1]) * poses.by_finger(shares, sloppy * rng.random((count, 1)))
        letters[:, TURN] *= rng.uniform(0.7, 1.1)
        letters[:, TURN] += rng.normal(0, 0.08, (count, 3))
        drift = rng.normal((rng.normal(0, 0.08), 0), rng.uniform(0.02, 0.25), (count, 2))
        letters[:, [X, Y]] = drift.cumsum(0)
        letters[:, ZOOM] = rng.normal(0, 0.04, count)
        return letters

    def _key(self, wait: float, pose: Array, shown: int = BLANK, *, continues: bool = False) -> None:
        self._keys.append(Key(wait, pose.astype(np.float32), shown, continues))

    def _hold(self, seconds: float) -> None:
        """A long hold sags and is adjusted, and the tracker changes its mind about hidden fingers."""
        rng, start, label = self._rng, self._keys[-1].pose, self._keys[-1].shown
        if label >= 0 and seconds > 0.8 and rng.random() < _FLICKER_SHARE:
            self._flicker(seconds)
            return
        parts = 1 + int(seconds * rng.uniform(0, 2.5))
        wander = min(seconds, 1) * rng.uniform(0, 1.6)
        for wait in rng.dirichlet(np.ones(parts)) * seconds:
            pose = start.copy()
            if label not in (BLANK, self._alphabet.j) and seconds > 0.25:
                mistaken = parts > 2 and rng.random() < 0.12
                other = self._alphabet.draw(np.array([self._alphabet.like(label, rng) if mistaken else label]), rng)[0]
                pose[poses.BONES] += (other - pose)[poses.BONES] * rng.random() * min(wander, 1)
            pose[poses.BONES.stop :] += rng.normal(0, wander * np.array([0.1] * 3 + [0.05] * 3 + [0.14, 0.14, 0.04]))
            self._key(wait, pose, label, continues=True)

    def _flicker(self, seconds: float) -> None:
        """A hold that the tracker cannot settle on: it jumps between the true pose and a wrong one."""
        rng, (_, start, label, _) = self._rng, self._keys[-1]
        wrong = self._alphabet.draw(np.array([self._alphabet.like(label, rng)]), rng)[0]
        wrong[poses.BONES] += (start - wrong)[poses.BONES] * rng.uniform(0, 0.6)
        wrong[poses.BONES.stop :] = rng.normal(start[poses.BONES.stop :], [0.2] * 3 + [0] * 3 + [0.15] * 3)
        for wait in rng.dirichlet(np.ones(int(seconds * rng.uniform(3, 12)))) * seconds:
            self._key(wait, start + (wrong - start) * rng.random() * (rng.random() < 0.5), label, continues=True)

    def _double(self, change: float) -> Array:
        """Slide, bounce, or loosen the hand. Returns the pose of the second letter."""
        rng, pose, kind = self._rng, self._keys[-1].pose.copy(), self._rng.random()
        if kind < 0.4:
            pose[X] += rng.uniform(0.4 if self._fluent else 0.9, 1.8) * (-1 if rng.random() < 0.8 else 1)
        if kind <= 0.25:
            self._key(change / 2, (pose + self._keys[-1].pose) / 2)
        elif kind < 0.7:
            between = (pose + self._keys[-1].pose) / 2
            back = 1 if rng.random() < 0.7 else -1
            between[[Y, PITCH, ZOOM]] -= back * rng.uniform((0.25, 0.1, 0), (0.8, 0.5, 0.15))
            self._key(min(change, 0.3) + 0.03, between)
        else:
            self._relax(pose, rng.uniform(0.4 if self._fluent else 0.65, 1))
        return pose

    def _relax(self, following: Array, share: float) -> None:
        rng, pose = self._rng, (self._keys[-1].pose + following) / 2
        loose = self._alphabet.idle(1, rng)[0]
        if rng.random() < 0.2 and not self._fluent:  # a learner who is thinking keeps the hand half closed
            loose = poses.flexed(loose[None], rng.uniform(0.2, 0.6, (1, poses.FINGERS, 3)))[0]
        pose[poses.BONES] += (loose - pose)[poses.BONES] * share
        pose[[Y, PITCH]] += rng.uniform(0, (0.8, 0.6)) * rng.random() * (not self._fluent)
        self._key(self._change * rng.uniform(0.5, 1), pose)
        if not self._fluent:
            self._hold(rng.uniform(0, 0.15) * self._pace)

    def _trace_j(self, label: int, pose: Array, change: float, hold: float) -> None:
        """The little finger dips, and hooks round as the forearm turns."""
        rng = self._rng
        stroke = np.clip(self._pace * rng.uniform(0.3, 1), rng.uniform(0.16, 0.4), 2)
        self._key(change, pose, label)
        self._hold(hold * rng.uniform(0, 0.6) + rng.uniform(0, 0.3) * (rng.random() < 0.5))
        dip, hook, wide = pose.copy(), pose.copy(), rng.uniform(0.1, 1.3)
        twist = rng.uniform(1.2, 3.2)
        dip[[PITCH, TWIST, ROLL, Y]] += rng.uniform(0.3, 2), twist * rng.uniform(0.05, 0.6), rng.normal(-0.3, 0.5), wide
        hook[[PITCH, TWIST, ROLL]] += rng.uniform(-0.2, 1), twist, rng.normal(0.5, 0.55)
        hook[[X, Y]] += wide * rng.normal((0.7, 0.6), 0.4)
        for turned in (dip, hook):
            self._mistake(turned, 0.4)
        self._key(stroke / 2, dip, label, continues=True)
        self._key(stroke / 2, hook, label, continues=True)
        self._hold(hold * rng.uniform(0, 0.7))

    def _trace_z(self, label: int, pose: Array, change: float, hold: float) -> None:
        """The index finger draws it from the arm or from the wrist, and learners draw it either way round."""
        rng, pose = self._rng, pose.copy()
        stroke = np.clip(self._pace * rng.uniform(0.15, 0.5), rng.uniform(0.09, 0.2), 0.9)
        pose[PITCH] += rng.uniform(-0.1, 1.1)
        self._key(change, pose, label)
        self._hold(hold * rng.uniform(0, 0.3))
        wide, by_wrist = rng.uniform(0.5, 2.2) * (-1 if rng.random() < 0.75 else 1), rng.random()
        tall = abs(wide) * rng.uniform(0.4, 1.3)
        for corner in np.array([(1, 0), (0, 1), (1, 1)]) + rng.normal(0, 0.13, (3, 2)):
            there, way = pose.copy(), corner * (wide, tall)
            there[[X, Y]] += way * (1 - 0.8 * by_wrist)
            there[[ROLL, PITCH]] += way * by_wrist * 0.4
            self._mistake(there, 0.4 * (pose[PITCH] > 0.5))
            self._key(stroke * rng.uniform(0.75, 1.3), there, label, continues=True)
        self._hold(hold * rng.uniform(0, 0.9))

    def _mistake(self, pose: Array, chance: float) -> None:
        """The tracker often loses a finger that is hidden or points at it, and gives part of another handshape."""
        if (rng := self._rng).random() < chance:
            other = self._alphabet.draw(rng.choice(self._alphabet.letters, 1), rng)[0]
            pose[poses.BONES] += (other - pose)[poses.BONES] * rng.uniform(0.2, 0.9)

    def _lowered(self, pose: Array) -> tuple[Array, Array]:
        """Where a hand is at rest or leaves the picture, and where it is halfway from there to `pose`."""
        rng, low = self._rng, pose.copy()
        far = rng.uniform(0.4, 1)
        low[[X, Y, PITCH, TWIST, ROLL]] += far * rng.normal((0.5, 4, 0.9, 0.8, 0.7), (1.2, 1, 0.6, 0.7, 0.7))
        if rng.random() < 0.75:
            low[poses.BONES] = self._alphabet.idle(1, rng)[0, poses.BONES]
        halfway = (low + pose) / 2
        halfway[poses.BONES] += (low - halfway)[poses.BONES] * rng.uniform(-0.8, 1)
        return low, halfway

    def _rise(self, to: Array) -> None:
        low, halfway = self._lowered(to)
        self._key(0, low)
        self._key(self._rng.uniform(0.1, 0.3), halfway)

    def _fall(self) -> None:
        low, halfway = self._lowered(self._keys[-1].pose)
        self._key(self._rng.uniform(0.12, 0.35), halfway)
        self._key(self._rng.uniform(0.1, 0.3), low)
