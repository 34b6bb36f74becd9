"""Lists, and their match to a reader's evidence."""

import itertools
import logging
import string

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from signkiosk.errors import DataError, UsageError
from signkiosk.readers.lexicon_file import read_lexicon
from signkiosk.spelling.decoding import held_evidence
from signkiosk.spelling.lexicon import Lexicon
from signkiosk.spelling.orthography import Orthography, edit_distance
from signkiosk.spelling.scores import letter_accuracy
from signkiosk.spelling.trie import Trie, likelihood_of_any

LABELS = list(string.ascii_lowercase)
NAMES = ["Miller", "O'Neil", "García-López", "van der Berg", "Strauß", "Østby", "Łukasz", "Li", "Elijah", "Johnson"]


def evidence(*letters):
    """Each is a letter, or several that the reader cannot tell apart."""
    return np.concatenate([held_evidence(np.isin(LABELS, list(letter)).astype(float)) for letter in letters])


@given(st.integers(1, 5), st.integers(0, 99))
def test_likelihoods_are_the_sums_over_all_of_ctc_s_paths(rows, seed):
    probabilities, totals = np.random.default_rng(seed).dirichlet(np.ones(3), rows), {}
    for path in itertools.product(range(3), repeat=rows):
        word = tuple(symbol for symbol, _ in itertools.groupby(path) if symbol != 2)
        totals[word] = totals.get(word, 0) + probabilities[range(rows), path].prod()
    too_long = (0, 1) * rows
    assert Trie([*totals, too_long]).likelihoods(probabilities) == pytest.approx([*totals.values(), 0])
    weighted = sum(total * 0.3 ** len(word) for word, total in totals.items())
    assert likelihood_of_any(probabilities, 0.3) == pytest.approx(weighted)


@pytest.mark.parametrize(
    ("spelt", "entry"),
    [
        *zip("miller oneil garcialopez vanderberg strauss ostby lukasz li elijah".split(), NAMES, strict=False),  # noqa: SIM905
        ("miler", "Miller"),
        ("eljah", "Elijah"),
        (["mns", "i", "l", "l", "eo", "r"], "Miller"),
    ],
)
def test_an_entry_is_found_as_it_is_spelt_and_given_back_as_it_was_written(spelt, entry):
    assert Lexicon(NAMES, LABELS).match(evidence(*spelt)).label == entry


@pytest.mark.parametrize("spelt", ["millar", "mills", "millers", "john", "l", "smith", "garcialopes"])
def test_a_name_that_is_clearly_not_on_the_list_is_refused_however_near(spelt):
    match = Lexicon(NAMES, LABELS).match(evidence(*spelt), top=3)
    assert match.label is None
    assert len(match.top) == 3
    assert Lexicon(["Miller"], LABELS).match(evidence(*spelt)).label is None


@pytest.mark.parametrize(
    ("entries", "spelt"),
    [(["Müller", "Muller"], "muller"), (["Hanson", "Hansen"], [*"hans", "eo", "n"]), (["Allan", "Alan"], "alan")],
)
def test_two_entries_that_both_fit_give_no_answer(entries, spelt):
    match = Lexicon(entries, LABELS).match(evidence(*spelt))
    assert match.label is None
    assert {guess.label for guess in match.top} == set(entries)


def test_an_entry_that_is_listed_twice_in_other_case_is_one():
    assert Lexicon(["Miller", "MILLER"], LABELS).match(evidence(*"miller")).label == "Miller"


def test_one_of_ten_thousand_entries_is_found():
    entries = ["".join(word) for word in np.random.default_rng(0).choice(LABELS, (10_000, 7))]
    assert Lexicon(entries, LABELS).match(evidence(*entries[1234])).label == entries[1234]


def test_entries_that_cannot_be_spelt_are_counted_and_never_quoted(caplog):
    with caplog.at_level(logging.WARNING):
        assert Lexicon(["李", "Lee", "---"], LABELS).match(evidence(*"lee")).label == "Lee"
    assert "2 entries" in caplog.text
    assert "李" not in caplog.text
    with pytest.raises(UsageError, match="no entry"):
        Lexicon(["李"], LABELS)


def test_an_alphabet_s_own_letters_come_before_plain_ones():
    labels = ["C", "Ch", "h", "n", "ñ", "o", "d", "e", "l", "del"]
    assert [labels[index] for index in Orthography(labels).spell("Chon\u0303o-dél")] == ["Ch", *"oñodel"]


@given(st.text(max_size=30))
def test_any_text_is_spelt_with_labels_or_not_at_all(text):
    assert set(Orthography(LABELS).spell(text)) <= set(range(len(LABELS)))


def test_letter_accuracy_counts_edits_for_each_letter():
    assert edit_distance("kitten", "sitting") == 3
    score = letter_accuracy([((1, 2, 3, 4), (1, 2, 4)), ((5,), (5,))], "")
    assert (score.top1, score.samples) == (0.8, 5)


@pytest.mark.parametrize("saved", ["Lee\nSmith, Jo\n", '\ufeff Lee \r\n\r\n"Smith, Jo"\r\nLee', "Lee\rSmith, Jo"])
def test_a_file_reads_the_same_however_it_was_saved(saved, tmp_path):
    (file := tmp_path / "names.txt").write_bytes(saved.encode())
    assert read_lexicon(file) == ("Lee", "Smith, Jo")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "no such file"),
        (b"\n \n", "empty"),
        ("Müller".encode("cp1252"), "UTF-8"),
        ("Lee".encode("utf-16-le"), "UTF-8"),
        ("\n".join(map(str, range(10_001))).encode(), "10,000"),
        (b"Lee\t1988\nSmith\t1970\n", "line 1 has several columns"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(content, cause, tmp_path):
    file = tmp_path / "names.txt"
    if content is not None:
        file.write_bytes(content)
    with pytest.raises(DataError, match=rf"names\.txt.*{cause}"):
        read_lexicon(file)
