import csv
import json
import math
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from signkiosk import DataError
from signkiosk.datasets import read_data
from signkiosk.labels import is_legible, means_no_sign, tidy
from signkiosk.media.clips import WHOLE
from tests.support import mutations, wall, write_clip

TABLE = "path,label,signer,left,top,right,bottom\na/1.jpg,0,ann,1,2,30,40\nb/2 é.jpg,NA,bo,,,,\nb/3.jpg,null,,,,,\n"
EXPECTED = [("1.jpg", "0", "ann", (1, 2, 30, 40)), ("2 é.jpg", "NA", "bo", None), ("3.jpg", "null", None, None)]


def tree(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    return root


def facts(data):
    return [(sample.path.name, sample.label, sample.signer, sample.box) for sample in data.samples]


@pytest.fixture
def table(tmp_path):
    return tree(tmp_path, "a/1.jpg", "b/2 é.jpg", "b/3.jpg") / "labels.csv"


def test_litter_and_a_wrapping_folder(tmp_path):
    litter = (".DS_Store", "set/a/._1.jpg", "set/a/Thumbs.db", "__MACOSX/set/a/._1.jpg", "set/README.txt")
    data = read_data([tree(tmp_path, "set/a/1.JPG", "set/好/more/2.png", "set/no_sign/3.png", "cover.png", *litter)])
    assert [sample.label for sample in data.samples] == ["a", None, "好"]
    assert [fault.source for fault in data.faults] == [str(tmp_path / "cover.png")]


def test_train_val_and_test_folders(tmp_path):
    data = read_data([tree(tmp_path, "x/Train/a/1.jpg", "x/valid/a/2.jpg", "x/test/b/3.jpg")])
    assert {(sample.part, sample.label) for sample in data.samples} == {("train", "a"), ("val", "a"), ("test", "b")}


@pytest.mark.parametrize("folders", [("", ""), ("part1/", "part1/"), ("a/", "7/")])
def test_massey_s_names(tmp_path, folders):
    names = ("hand1_a_bot_seg_1_cropped.png", "hand2_7_dif_seg_2_cropped.png")
    data = read_data([tree(tmp_path, *map(str.__add__, folders, names, strict=True))])
    assert {(sample.label, sample.signer) for sample in data.samples} == {("a", "hand1"), ("7", "hand2")}
    assert "Massey" in data.terms[tmp_path.name]


def test_spellings_of_one_label_are_joined_and_that_is_said(tmp_path):
    tree(tmp_path, "one/a/1.jpg", "one/é/1.jpg", "two/A/1.jpg", unicodedata.normalize("NFD", "two/é/1.jpg"))
    data = read_data([tmp_path / "one", tmp_path / "two"])
    assert data.labels == ["a", "é"]
    assert "A = a" in data.notes[0]


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";"),
        "sep=;\n" + TABLE.replace(",", ";").replace("30", "30,0"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",", " , "),
        TABLE.replace("path,label,signer", "Path,LABEL,Signer"),
        TABLE.replace("\n", "\n,,,,,,\n\n"),
        "Our signs; May,,\n\n" + TABLE,
        TABLE.replace("/", "\\"),
        unicodedata.normalize("NFD", TABLE),
        TABLE.replace("30", "30.0").replace(",,,,", ""),
    ],
)
def test_a_table_as_spreadsheets_save_it(table, text):
    table.write_bytes(text.encode())
    assert facts(read_data([table.parent])) == EXPECTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TABLE.encode("cp1252"), "CSV UTF-8"),
        (TABLE.encode("utf-16"), "CSV UTF-8"),
        (TABLE.replace("label", "name").encode(), "no header row"),
        (TABLE.replace("NA", "").encode(), "line 3: the label is empty"),
        (TABLE.replace("30", '"1,240"').encode(), "line 2: right is '1,240'"),
        (TABLE.replace("30", "1").encode(), "line 2: the hand box is empty"),
        (TABLE.replace("NA", '"NA').encode(), "quotation mark"),
        (TABLE.replace("ann", "ann,jr").encode(), "line 2: more cells"),
    ],
)
def test_an_unclear_table_names_the_cause(table, content, cause):
    table.write_bytes(content)
    with pytest.raises(DataError, match=rf"labels\.csv: .*{cause}"):
        read_data([table])


@pytest.mark.parametrize("name", ["signer_id", "Signer ID", "participant_id"])
def test_other_names_of_the_signer_s_column(table, name):
    table.write_bytes(TABLE.replace("signer", name).encode())
    assert facts(read_data([table])) == EXPECTED


def test_a_signer_s_number_is_the_same_with_a_decimal_point(table):
    table.write_bytes(TABLE.replace("ann", "12").replace("bo,", "12.0,").encode())
    assert {sample.signer for sample in read_data([table]).samples} == {"12", None}


def test_a_signer_in_another_case_is_the_same_person(table):
    table.write_bytes(TABLE.replace("bo,", "Ann,").encode())
    assert {sample.signer for sample in read_data([table]).samples} == {"ann", None}


def test_a_missing_file_is_a_fault_and_the_rest_is_read(table):
    table.write_bytes((TABLE + "c/4.jpg,c\n").encode())
    data = read_data([table])
    assert facts(data) == EXPECTED
    assert "line 5" in data.faults[0].cause


@given(
    st.text(min_size=1).filter(lambda t: is_legible(t) and not means_no_sign(t)),
    st.sampled_from(",;\t"),
    st.permutations(range(3)),
)
def test_any_label_survives_any_dialect(tmp_path_factory, label, delimiter, order):
    folder = tree(tmp_path_factory.getbasetemp() / "dialects", "1.jpg")
    with (folder / "labels.csv").open("w", encoding="utf-8", newline="") as file:
        rows = [("path", "label", "note"), ("1.jpg", label, 'a,b;"c"')]
        csv.writer(file, delimiter=delimiter).writerows([row[column] for column in order] for row in rows)
    assert read_data([folder]).labels == [tidy(label)]


def test_mutated_tables_give_samples_or_a_named_error(table):
    read = 0
    for content in mutations(TABLE.encode(), 2000):
        table.write_bytes(content)
        try:
            read += all(sample.path.is_file() for sample in read_data([table]).samples)
        except DataError as error:
            assert error.source == str(table)  # noqa: PT017
    assert 100 < read < 1900


def wlasl(folder, lengths, spans):
    for name, frames in lengths.items():
        write_clip(folder / "videos" / f"{name}.mp4", [wall((32, 32))] * frames)
    instances = [
        {"video_id": f"0000{n}", "frame_start": start, "frame_end": end, "signer_id": n, "split": "train", "url": url}
        for n, (start, end, url) in enumerate(spans)
    ]
    glosses = [{"gloss": "book", "instances": instances}, {"gloss": "drink", "instances": [{"video_id": "9"}]}]
    (folder / "WLASL_v0.3.json").write_text(json.dumps(glosses))
    return folder


def test_raw_wlasl_is_cut_by_time_counting_from_one(tmp_path):
    spans = [(26.0, "50", ""), (11, -1, ""), (1, 25, "https://www.youtube.com/watch?v=abc")]
    data = read_data([wlasl(tmp_path, {"00000": 100, "00001": 40, "abc": 90}, spans)])
    assert [sample.span for sample in data.samples] == [(1, 2), (0.4, math.inf), (0, 1)]
    assert data.missing == {"drink": 1}
    assert not read_data([tmp_path], glosses=1).missing


def test_trimmed_wlasl_is_never_cut_again(tmp_path):
    data = read_data([wlasl(tmp_path, {"00000": 25, "00001": 30}, [(26, 50, ""), (11, -1, "")])])
    assert [sample.span for sample in data.samples] == [WHOLE, WHOLE]


def test_in_wlasl_nothing_is_a_gloss(tmp_path):
    index = wlasl(tmp_path, {"00000": 2}, [(1, -1, "")]) / "WLASL_v0.3.json"
    index.write_text(index.read_text().replace("book", "nothing"))
    assert read_data([index]).labels == ["nothing"]


def test_data_sets_in_folders_of_one_name_keep_their_own_terms(tmp_path):
    tree(tmp_path, "massey/data/a/hand1_a_bot_seg_1.png", "own/data/b/1.jpg", "rooms/data/1.jpg", "more/c/1.jpg")
    data = read_data([tmp_path / "massey/data", tmp_path / "own/data", tmp_path / "more"], [tmp_path / "rooms/data"])
    assert [sample.origin for sample in data.samples] == ["massey/data", "own/data", "more", "rooms/data"]
    assert ["Massey" in data.terms[sample.origin] for sample in data.samples] == [True, False, False, False]


def test_a_no_sign_folder_among_the_classes_is_no_class(tmp_path):
    tree(tmp_path, "a/1.jpg", "b/2.jpg", "blank/3.jpg")
    data = read_data([tmp_path], [tmp_path / "a/../blank"])
    assert [(sample.path.name, sample.label) for sample in data.samples] == [
        ("1.jpg", "a"),
        ("2.jpg", "b"),
        ("3.jpg", None),
    ]


def test_the_real_wlasl(real_data):
    data = read_data([real_data / "wlasl100"])
    assert (len(data.samples), len(data.labels), {sample.span for sample in data.samples}) == (2038, 100, {WHOLE})


def test_nothing_to_read(tmp_path):
    for source, cause in ((tmp_path, "holds no labelled"), (tmp_path / "absent", "no such file")):
        with pytest.raises(DataError, match=cause):
            read_data([source])
