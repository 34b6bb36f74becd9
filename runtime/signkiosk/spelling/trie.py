"""CTC's likelihood of many words at once. Words that begin alike share the work."""

from collections.abc import Sequence

import numpy as np

from signkiosk.arrays import Array
from signkiosk.spelling.orthography import Word


class Trie:
    """Its nodes are the words' prefixes, the shortest first."""

    def __init__(self, words: Sequence[Word]) -> None:
        nodes: dict[tuple[int, int], int] = {}
        ends, self._within = [0] * len(words), [1]
        for depth in range(max(map(len, words))):
            for index, word in enumerate(words):
                if depth < len(word):
                    ends[index] = nodes.setdefault((ends[index], word[depth]), len(nodes) + 1)
            self._within.append(len(nodes) + 1)
        self._ends = np.array(ends)
        self._parents, self._symbols = np.array([(0, -1), *nodes]).T.copy()
        # A double letter needs a blank between its halves, so its second half reads a separate copy of the states.
        self._sources = self._parents + len(self._parents) * (self._symbols == self._symbols[self._parents])

    def likelihoods(self, evidence: Array) -> Array:
        """(words,) from (rows, symbols + 1) probabilities, of which the last is blank's."""
        count = len(self._parents)
        in_letter, states = np.zeros(count), np.zeros(2 * count)
        total, in_blank = states[:count], states[count:]
        total[0] = 1
        for step, row in enumerate(evidence):
            reached = self._within[min(step + 1, len(self._within) - 1)]
            nodes = slice(1, reached)
            in_letter[nodes] += states.take(self._sources[nodes])
            in_letter[nodes] *= row.take(self._symbols[nodes])
            np.multiply(total[:reached], row[-1], out=in_blank[:reached])
            np.add(in_letter[:reached], in_blank[:reached], out=total[:reached])
        found: Array = total[self._ends]
        return found


def likelihood_of_any(evidence: Array, letter_prior: float) -> float:
    """Summed over all words, each weighted by `letter_prior` for each of its letters."""
    in_letter, in_blank = np.zeros(evidence.shape[1] - 1), 1.0
    for row in evidence:
        total = in_letter.sum() + in_blank
        in_letter, in_blank = (in_letter + letter_prior * (total - in_letter)) * row[:-1], total * row[-1]
    return float(in_letter.sum() + in_blank)
