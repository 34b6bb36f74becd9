"""Match spelling to a list by the reader's own likelihood, against "none of these"."""

import logging
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from signkiosk.arrays import Array
from signkiosk.decision import Guess, Prediction
from signkiosk.errors import UsageError
from signkiosk.labels import label_key
from signkiosk.spelling.orthography import Orthography, Word
from signkiosk.spelling.trie import Trie, likelihood_of_any

THRESHOLD = 0.85
"""The probability that an entry needs to be the answer."""

# Priors. They were chosen on the design signers that docs/spelling.md names.
_UNLISTED_PRIOR, _LETTER_PRIOR = 0.05, 0.04  # of a word that is not on the list, and of each of its letters
# Of a word one letter from the best entry, against that entry's own. A held letter can outweigh it, a quick one seldom.
_NEAR_MISS_PRIOR = 1e-8
_SINGLED_PRIOR = 0.2  # that a signer shows a double letter once, or the i before a j
_SMALLEST_LIST = 100  # a shorter list counts as this long, or it would draw in whatever is vaguely like an entry

log = logging.getLogger(__name__)


class Lexicon:
    """A list's entries, as the labels that spell them. No error or log line quotes one, as it may be a name."""

    def __init__(self, entries: Sequence[str], labels: Sequence[str]) -> None:
        self._orthography = Orthography(labels)
        firsts: dict[str, str] = {}
        for entry in entries:
            firsts.setdefault(label_key(entry), entry)
        spelt = {entry: word for key, entry in firsts.items() if (word := self._orthography.spell(key))}
        if not spelt:
            raise UsageError("no entry of the list can be spelt with this model's letters")
        if len(spelt) < len(firsts):
            log.warning("%d entries of the list cannot be spelt with this model's letters", len(firsts) - len(spelt))
        self._entries, self._words = list(spelt), list(spelt.values())
        self._singled = {
            index: singled for index, word in enumerate(self._words) if (singled := self._singled_form(word)) != word
        }
        self._trie = Trie([*self._words, *self._singled.values()])

    def match(self, evidence: Array, top: int = 5) -> Prediction:
        """From (rows, labels + 1) CTC probabilities. Entries that are spelt alike share a probability, and so fail."""
        scores, of_singled = np.split(self._trie.likelihoods(evidence), [len(self._words)])
        as_written = scores.copy()
        scores[list(self._singled)] += _SINGLED_PRIOR * of_singled
        best = np.argpartition(-scores, min(top, len(scores)) - 1)[:top]
        best = best[np.argsort(-scores[best], kind="stable")]
        first = int(best[0])
        shown = self._singled[first] if scores[first] > 2 * as_written[first] else self._words[first]
        unlisted = _UNLISTED_PRIOR * likelihood_of_any(evidence, _LETTER_PRIOR) * max(len(scores), _SMALLEST_LIST)
        total = scores.sum() + unlisted + _NEAR_MISS_PRIOR * _near_misses(shown, evidence) + np.finfo(float).tiny
        guesses = tuple(Guess(self._entries[index], float(scores[index] / total)) for index in best)
        label, confidence = guesses[0]
        return Prediction(label if confidence >= THRESHOLD else None, confidence, guesses, looks_like_signing=True)

    def _singled_form(self, word: Word) -> Word:
        i, j = map(self._orthography.index.get, "ij")
        singles = [symbol for symbol, _ in groupby(word)]
        return tuple(s for s, following in zip(singles, [*singles[1:], -1], strict=True) if (s, following) != (i, j))


@lru_cache(maxsize=4)
def lexicon_of(entries: tuple[str, ...], labels: tuple[str, ...]) -> Lexicon:
    """A kiosk asks with the same list again and again."""
    return Lexicon(entries, labels)


def _near_misses(word: Word, evidence: Array) -> float:
    """The summed likelihood of the words that have one letter more, fewer or other."""
    any_letter = evidence.shape[1] - 1
    widened = np.insert(evidence, any_letter, evidence[:, :-1].sum(1), 1)

    def edits() -> Iterator[Word]:
        for place in range(len(word) + 1):
            before, after = word[:place], word[place:]
            yield from ((*before, any_letter, *after), (*before, any_letter, *after[1:]), (*before, *after[1:]))

    return float(Trie(list(set(edits()) - {word})).likelihoods(widened).sum())
