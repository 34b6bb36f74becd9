"""A lexicon that a spreadsheet saved."""

import pytest

from signkiosk import DataError
from signkiosk.readers.lexicon_file import read_lexicon


@pytest.mark.parametrize("saved", ['Lee\n"Smith, Jo"\n', 'Lee,,\n,,\n"Smith, Jo",,\n', "Lee;\nSmith, Jo;\n"])
def test_quotes_and_empty_columns_are_no_part_of_an_entry(saved, tmp_path):
    (file := tmp_path / "names.csv").write_text(saved)
    assert read_lexicon(file) == ("Lee", "Smith, Jo")


@pytest.mark.parametrize(
    ("saved", "cause"),
    [("Lee\nSmith,1970\n", "line 2 has several columns"), ('Lee\n"Smith\nJo"\n', "line 2: quotation marks")],
)
def test_a_second_column_or_a_broken_cell_is_refused(saved, cause, tmp_path):
    (file := tmp_path / "names.csv").write_text(saved)
    with pytest.raises(DataError, match=rf"names\.csv: {cause}"):
        read_lexicon(file)
