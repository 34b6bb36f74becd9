"""Data sets as people download them give their real classes, or a refusal that names the layout."""

from itertools import product

import pytest

from signkiosk import DataError
from signkiosk.datasets import read_data
from tests.support import mutations, wall, write_picture

PARTS = {"train": "train", "valid": "val", "test": "test"}


def build(root, files):
    """Names alone make empty files."""
    for name, text in (files if isinstance(files, dict) else dict.fromkeys(files, "")).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root


def grid(*levels):
    return ["/".join(route) + "/1.jpg" for route in product(*(level.split(",") for level in levels))]


def found(data, *fields):
    return {tuple(getattr(sample, field) for field in fields) for sample in data.samples}


@pytest.mark.parametrize(
    "splits",
    [
        "Train_Data,Valid_Data,Test_Data",
        "asl_train/asl_train,asl_val/asl_val,asl_test/asl_test",
        "images/train,images/val,images/test",
        "train/images,val/images,test/images",
        "archive/TrainSet,archive/validation set,archive/testset",
        "train2017,val2017,test2017",
        "training_data/train,training_data/dev,training_data/test",
    ],
)
def test_split_folders_by_any_usual_name(splits, tmp_path):
    data = read_data([build(tmp_path, grid(splits, "b,y"))])
    assert found(data, "part", "label", "signer") == set(product(PARTS.values(), "by", [None]))
    assert not data.faults


def test_split_folders_inside_the_classes(tmp_path):
    data = read_data([build(tmp_path, grid("b,y", "train,test"))])
    assert found(data, "part", "label") == set(product(["train", "test"], "by"))


def test_kaggle_s_alphabet_whose_test_pictures_are_labelled_by_name(tmp_path):
    loose = ("B_test.jpg", "B1_test.jpg", "nothing_test.jpg", "y (2).jpg", "IMG_7.jpg", "1.jpg", "Bed.jpg")
    files = [*grid("asl_train/asl_train", "1,B,Y,nothing"), *(f"asl_test/asl_test/{name}" for name in loose)]
    data = read_data([build(tmp_path, files)])
    assert data.labels == ["1", "B", "Y"]
    assert [sample.label for sample in data.samples if sample.part == "test"] == ["B", "B", None, "Y"]
    assert len(data.faults) == 3
    assert "no sign" in data.notes[0]


def test_a_folder_beside_the_splits_is_no_class(tmp_path):
    data = read_data([build(tmp_path, [*grid("train,test", "b,y"), "charts/loss.png"])])
    assert data.labels == ["b", "y"]
    assert "loss.png: has no label" in str(data.faults[0])


@pytest.mark.parametrize(
    ("wrapper", "signers", "labels"),
    [
        ("set", "ann,bo,cy", "b,y"),
        ("set", "signer1,signer2", "chair,fish"),
        ("set", "User 1,User 2", "0,1,2"),
        ("set", "ann,bo,cy", "hello,chair"),
        ("dataset5", "A,B", "a,b,c"),
        ("signers", "ann,bo", "chair,fish"),
        ("train", "p01,p02", "b,y"),
    ],
)
def test_a_folder_for_each_signer(wrapper, signers, labels, tmp_path):
    data = read_data([build(tmp_path, grid(wrapper, signers, labels))])
    assert found(data, "signer", "label") == set(product(signers.split(","), labels.split(",")))
    assert "SIGNER/LABEL" in data.notes[0]


def test_signers_in_splits(tmp_path):
    data = read_data([build(tmp_path, grid("train/ann,train/bo,test/cy", "b,y"))])
    assert found(data, "part", "signer") == {("train", "ann"), ("train", "bo"), ("test", "cy")}


@pytest.mark.parametrize(
    ("wrapper", "labels", "inner"),
    [
        ("set", "b,y", "ann,bo,cy"),
        ("set", "chair,fish", "take1,take2,take3"),
        ("set", "chair,fish", "signer1,signer2"),
        ("set", "chair,fish", "videos"),
        ("set", "chair,fish,wave", "L,R"),
        ("set", "hello,chair", "0,1,2"),
        ("set", "chair,fish,train", "ann,bo"),
        ("set", "s1,s2", "take1,take2"),
        ("classes", "chair,fish", "ann,bo"),
    ],
)
def test_class_folders_may_hold_further_folders(wrapper, labels, inner, tmp_path):
    assert read_data([build(tmp_path, grid(wrapper, labels, inner))]).labels == sorted(labels.split(","))


def test_glosses_named_train_and_test_are_classes_among_others_and_that_is_said(tmp_path):
    data = read_data([build(tmp_path, grid("train,test,chair,fish"))])
    assert data.labels == ["chair", "fish", "test", "train"]
    assert "test, train" in data.notes[0]


def test_the_recorder_s_classes_may_have_any_name(tmp_path):
    files = [f"{label}/ann@20270101-080000.mp4" for label in ("nothing", "test", "train")]
    assert read_data([build(tmp_path, files)]).labels == ["nothing", "test", "train"]


def test_class_folders_may_hold_another_tool_s_annotations(tmp_path):
    build(tmp_path, {"b/1.xml": "<annotation>", "b/1.txt": "0 .5 .5 .2 .2", "y/1.txt": "1 .5 .5 .2 .2"})
    assert read_data([build(tmp_path, grid("b,y"))]).labels == ["b", "y"]


@pytest.mark.parametrize(
    ("files", "annotations", "cause"),
    [
        (grid("train,test"), {"train/_annotations.coco.json": '{"categories": []}'}, "layout is COCO"),
        (grid("hands"), {"annotations/all.json": '{"images": [{"file_name": "1.jpg"}]}'}, "layout is COCO"),
        (grid("JPEGImages"), {"Annotations/1.xml": "<annotation>"}, "layout is Pascal VOC"),
        (grid("train"), {"train/_annotations.createml.json": '[{"annotations": [{"coordinates": 1}]}]'}, "Create ML"),
        ([], {"train/hands.tfrecord": ""}, "layout is TFRecord"),
        (["chart.png"], {"sign_mnist_train.csv": "label,pixel1,pixel2"}, "Sign Language MNIST"),
        (grid("images"), {"labels/1.txt": "0 0.5 0.5 0.2 0.2"}, "YOLO, but without data.yaml"),
        (grid("train,test"), {"train.csv": "id,class"}, "folders test, train do not look like classes"),
        (grid("train,test", "images"), {}, "holds no labelled"),
        (grid("signer1,signer2"), {}, "do not look like classes"),
        (grid("ann,bo", "chair,fish"), {}, "could be SIGNER/LABEL/ or LABEL/SIGNER/"),
        (grid("original_images,processed_images", "b,y"), {}, "several data sets"),
        (grid("letters", "a,b,c") + grid("numbers", "1,2"), {}, "several data sets"),
        (grid("b,y,asl/b,asl/y"), {}, "folder asl holds the classes again"),
    ],
)
def test_a_refusal_names_the_layout(files, annotations, cause, tmp_path):
    with pytest.raises(DataError, match=cause):
        read_data([build(build(tmp_path, files), annotations)])


@pytest.mark.parametrize(("name", "cause"), [("all.json", "layout is COCO"), ("archive.zip", "unpack it")])
def test_a_file_of_another_layout_is_refused_by_name(name, cause, tmp_path):
    with pytest.raises(DataError, match=cause):
        read_data([build(tmp_path, {name: '{"categories": []}'}) / name])


def test_roboflow_s_class_tables_and_its_terms(tmp_path):
    table = "filename, b, class, Unlabeled\n1.jpg, 1, 0, 0\n2.jpg, 0, 1, 0\n3.jpg, 0, 0, 1\n4.jpg, 1, 1, 0\n"
    build(tmp_path, [f"{split}/{number}.jpg" for split in PARTS for number in range(1, 5)])
    build(tmp_path, {f"{split}/_classes.csv": table for split in PARTS})
    data = read_data([build(tmp_path, {"README.dataset.txt": "# Signs\n\nLicense: CC BY-NC 4.0\n"})])
    assert found(data, "part", "label") == set(product(PARTS.values(), ["b", "class"]))
    assert {fault.cause for fault in data.faults} == {
        "has no class on line 4 of _classes.csv",
        "has several classes: b, class",
    }
    assert data.terms == {tmp_path.name: "License: CC BY-NC 4.0"}


def test_roboflow_s_box_tables(tmp_path):
    table = "filename,width,height,class,xmin,ymin,xmax,ymax\n\n1.jpg,99,99,b,1,2,30,40\n1.jpg,99,99,b,9,9,50,20\n"
    data = read_data([build(tmp_path, {"valid/1.jpg": "", "valid/_annotations.csv": table, "test/x.txt": ""})])
    assert [(sample.part, sample.label, sample.box) for sample in data.samples] == [("val", "b", (1, 2, 50, 40))]


def test_a_label_table_in_each_split(tmp_path):
    build(tmp_path, {f"{split}/labels.csv": "path,label\n1.jpg,b" for split in PARTS})
    data = read_data([build(tmp_path, grid(",".join(PARTS)))])
    assert found(data, "part", "label") == set(product(PARTS.values(), "b"))


def yolo(root, labels, names=None, picture="train/images/{}.png", label="train/labels/{}.txt"):
    for number, text in enumerate(labels):
        write_picture(root / picture.format(number), wall((200, 100)))
        build(root, {} if text is None else {label.format(number): text})
    return build(root, names or {"data.yaml": "train: ../train/images\nnames: [no, yes]"})


@pytest.mark.parametrize(
    "layout",
    [
        {},
        {"picture": "images/train/{}.png", "label": "labels/train/{}.txt"},
        {"names": {"signs.yml": "names:\r\n  0: no\r\n  1: 'yes'\r\n", "hyp.yaml": "lr0: 0.01"}},
        {"names": {"train/labels/classes.txt": "\ufeffno\nyes\n"}},
        {"picture": "train/{}.png", "label": "train/{}.txt", "names": {"train/_darknet.labels": "no\nyes"}},
    ],
)
def test_yolo_s_boxes_become_hand_boxes(layout, tmp_path):
    data = read_data([yolo(tmp_path, ["0 .5 .5 .2 .4", "1 0.05 0.9 0.2 0.4\n\n"], **layout)])
    expected = {("no", (80, 30, 120, 70), "train"), ("yes", (0, 70, 30, 100), "train")}
    assert found(data, "label", "box", "part") == expected


@pytest.mark.parametrize("source", ["data.yaml", "train", "train/images"])
def test_yolo_named_by_its_yaml_or_by_one_split(source, tmp_path):
    assert read_data([yolo(tmp_path, ["0 .5 .5 .2 .4", "1 .5 .5 .2 .4"]) / source]).labels == ["no", "yes"]


def test_yolo_s_outlines_two_hands_backgrounds_and_faults(tmp_path):
    labels = ["0 .1 .1 .3 .2 .2 .6", "1 .2 .5 .2 .2\n1 .8 .5 .2 .4", "", "0 .2 .5 .2 .2\n1 .8 .5 .2 .2", None]
    data = read_data([yolo(tmp_path, labels)])
    assert found(data, "label", "box") == {("no", (20, 10, 60, 60)), ("yes", (20, 30, 180, 70)), (None, None)}
    assert {fault.cause for fault in data.faults} == {"has no YOLO label file", "has several classes: no, yes"}


@pytest.mark.parametrize(
    ("label", "config", "cause"),
    [
        ("2 .5 .5 .2 .2", "names: [a, b]", r"0\.txt: line 1: the class 2 is not among the 2 names"),
        ("0 80 30 120 70", "names: [a, b]", r"0\.txt: line 1: .*from 0 to 1"),
        ("0 .5 .5 .2 .2", "names: [a, b", r"data\.yaml: is not valid YAML"),
        ("0 .5 .5 .2 .2", "names: a, b", r"data\.yaml: names must list"),
        ("0 .5 .5 .2 .2 .1 .1", "kpt_shape: [1, 2]\nnames: [hand]", "pose layout"),
    ],
)
def test_unclear_yolo_names_the_cause(label, config, cause, tmp_path):
    with pytest.raises(DataError, match=cause):
        read_data([yolo(tmp_path, [label], {"data.yaml": config})])


@pytest.mark.parametrize("name", ["data.yaml", "train/labels/0.txt"])
def test_mutated_yolo_files_give_boxes_in_the_picture_or_a_named_error(name, tmp_path):
    file, read = yolo(tmp_path, ["0 .5 .5 .2 .4\n0 0.1 0.2 0.3 0.4\n"]) / name, 0
    for content in mutations(file.read_bytes(), 300):
        file.write_bytes(content)
        try:
            boxes = [sample.box for sample in read_data([tmp_path]).samples if sample.box]
        except DataError:
            continue
        read += 1
        assert all(0 <= left < right <= 200 and 0 <= top < bottom <= 100 for left, top, right, bottom in boxes)
    assert 0 < read < 300
