import io
import struct
import subprocess
import sys
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

import signkiosk
from signkiosk import InputError, drawn
from signkiosk.media import pictures
from signkiosk.media.pictures import as_picture, read_picture, upright_size
from tests.support import mutations, process, records

pillow_heif.register_heif_opener()

CLEAN = drawn.draw("b", (240, 200))
IMAGE = Image.fromarray(CLEAN[..., ::-1])
GREY = cv2.cvtColor(CLEAN, cv2.COLOR_BGR2GRAY)
FORMS = {
    "baseline.jpg": (IMAGE, {}),
    "progressive.jpg": (IMAGE, {"progressive": True}),
    "cmyk.jpg": (IMAGE.convert("CMYK"), {}),
    "alpha.png": (IMAGE.convert("RGBA"), {}),
    "palette.png": (IMAGE.quantize(), {}),
    "a.webp": (IMAGE, {}),
    "a.bmp": (IMAGE, {}),
    "a.tiff": (IMAGE, {"compression": "tiff_lzw"}),
    "a.heic": (IMAGE, {"quality": 90}),
    "a.avif": (IMAGE, {}),
    "still.gif": (IMAGE, {}),
    "UPPER.JPG": (IMAGE, {}),
    "really a png.jpg": (IMAGE, {"format": "PNG"}),
    "really a jpeg.mp4": (IMAGE, {"format": "JPEG"}),
    "手話 mañana.png": (IMAGE, {}),
}


def assert_near(picture, expected):
    assert picture.shape == expected.shape
    assert np.abs(picture.astype(int) - expected).mean() < 2.5


@pytest.mark.parametrize("name", FORMS)
def test_every_form_reads_and_is_named_as_the_clean_one(name, tmp_path, letters):
    image, options = FORMS[name]
    image.save(tmp_path / name, **options)
    assert_near(read_picture(tmp_path / name), CLEAN)
    assert letters.predict(tmp_path / name).label == signkiosk.load().predict(tmp_path / name).label == "b"


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".tiff", ".heic", ".avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(orientation, suffix, tmp_path):
    turn = Image.Transpose
    undo = [
        turn.FLIP_LEFT_RIGHT,
        turn.ROTATE_180,
        turn.FLIP_TOP_BOTTOM,
        turn.TRANSPOSE,
        turn.ROTATE_90,
        turn.TRANSVERSE,
        turn.ROTATE_270,
    ]
    exif = Image.Exif()
    exif[0x0112] = orientation
    stored = IMAGE.transpose(undo[orientation - 2]) if orientation > 1 else IMAGE
    stored.save(path := tmp_path / f"a{suffix}", exif=exif.tobytes(), quality=90) if suffix != ".tiff" else stored.save(
        path := tmp_path / "a.tiff", exif=exif
    )
    assert_near(read_picture(path), CLEAN)
    assert upright_size(path) == IMAGE.size


@pytest.mark.parametrize("suffix", [".png", ".tiff"])
@pytest.mark.parametrize(
    "stored", [GREY, GREY * np.uint16(257), CLEAN * np.uint16(257)], ids=["grey", "grey16", "rgb16"]
)
def test_grey_and_sixteen_bits(stored, suffix, tmp_path):
    cv2.imwrite(str(path := tmp_path / f"a{suffix}"), stored)
    assert_near(read_picture(path), CLEAN if stored.ndim == 3 else as_picture(GREY))


def test_what_is_hidden_under_transparency_does_not_show(tmp_path):
    Image.new("RGBA", (8, 8), (255, 0, 0, 0)).save(tmp_path / "a.png")
    assert not read_picture(tmp_path / "a.png").any()


def test_a_108_megapixel_photo_works(tmp_path, letters):
    cv2.imwrite(str(path := tmp_path / "large.jpg"), cv2.resize(CLEAN, (12000, 9000), interpolation=cv2.INTER_NEAREST))
    assert letters.predict(path).label == "b"


@pytest.mark.parametrize("enough", [None, 28, 66])
@pytest.mark.parametrize("name", ["alpha.png", "palette.png", "cmyk.jpg"])
def test_strips_give_the_same_pixels_as_the_whole(name, enough, tmp_path, monkeypatch):
    FORMS[name][0].save(path := tmp_path / name, transparency=0 if name == "palette.png" else None)
    whole = read_picture(path, enough)
    monkeypatch.setattr(pictures, "_STRIP_PIXELS", 1700)
    assert np.array_equal(read_picture(path, enough), whole)


UNDER_A_CAP = """
import resource, sys, psutil, signkiosk
small, large, room = sys.argv[1:]
model = signkiosk.load(threads=1)
model.predict(small)
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + int(room), -1))
for _, result in model.predict_many([large, small]):
    print(getattr(result, "label", result))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_a_large_picture_takes_one_copy_s_memory_and_a_lack_of_that_does_not_end_the_batch(tmp_path):
    IMAGE.save(small := tmp_path / "small.png")
    IMAGE.convert("RGBA").resize((7200, 6000), Image.NEAREST).save(large := tmp_path / "large.png", compress_level=1)

    def answers(bytes_a_pixel):
        command = [sys.executable, "-c", UNDER_A_CAP, small, large, str(bytes_a_pixel * 7200 * 6000)]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()

    assert answers(6) == ["b", "b"]
    assert answers(2) == [f"{large}: there is not enough memory to decode it; scale it down", "b"]


def test_heic_without_its_extra_gets_the_remedy_and_avif_needs_none(tmp_path, monkeypatch):
    for name in ("a.heic", "a.avif"):
        IMAGE.save(tmp_path / name)
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(InputError, match=r"a\.heic: is a HEIC picture.*pip install '\.\[heic\]'"):
        read_picture(tmp_path / "a.heic")
    assert_near(read_picture(tmp_path / "a.avif"), CLEAN)


@pytest.mark.parametrize("side", [15_000, 60_000])
def test_too_many_pixels_are_refused_from_the_header(side, tmp_path):
    IMAGE.save(path := tmp_path / "a.png")
    header = b"IHDR" + struct.pack(">II", side, side) + path.read_bytes()[24:29]
    path.write_bytes(path.read_bytes()[:12] + header + struct.pack(">I", zlib.crc32(header)) + path.read_bytes()[33:])
    with pytest.raises(InputError, match="over the limit of 210 megapixels"):
        read_picture(path)


def test_a_format_whose_decoder_takes_more_memory_has_a_lower_limit(tmp_path):
    IMAGE.save(path := tmp_path / "a.webp")
    path.write_bytes(path.read_bytes()[:26] + struct.pack("<HH", 9000, 9000) + path.read_bytes()[30:])
    with pytest.raises(InputError, match="over the limit of 64 megapixels"):
        read_picture(path)


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "BMP", "TIFF", "HEIF", "AVIF"])
def test_cut_off_pictures_are_refused_and_garbled_ones_never_crash(kind, tmp_path):
    IMAGE.save(whole := io.BytesIO(), kind)
    path = tmp_path / "a"
    for share in (0.1, 0.5, 0.9):
        path.write_bytes(whole.getvalue()[: int(share * len(whole.getvalue()))])
        with pytest.raises(InputError, match=r"cut off|damaged"):
            read_picture(path)
    for garbled in mutations(whole.getvalue()[:400], 60):
        path.write_bytes(garbled + whole.getvalue()[400:])
        try:
            assert read_picture(path).shape[2] == 3
        except InputError as error:
            assert "\n" not in str(error)  # noqa: PT017


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"<!DOCTYPE html>", "web page"), (b"hello", "not a picture"), (None, "no such file")],
)
def test_files_that_are_no_pictures(content, cause, tmp_path):
    if content is not None:
        (tmp_path / "a.jpg").write_bytes(content)
    with pytest.raises(InputError, match=rf"a\.jpg: .*{cause}"):
        read_picture(tmp_path / "a.jpg")


def test_arrays_in_any_layout(letters):
    frozen = CLEAN.copy()
    frozen.flags.writeable = False
    padded = np.dstack([CLEAN, 0 * GREY])
    for array in (padded, padded[..., :3], np.asfortranarray(CLEAN), CLEAN[::-1].copy()[::-1], frozen):
        assert letters.predict(array) == letters.predict(CLEAN)
    assert letters.predict(GREY).label == letters.predict(GREY[..., None]).label == "b"


@pytest.mark.parametrize("shape", [(1, 1), (1, 3000, 3), (3000, 2, 3), (17, 31, 4)])
def test_odd_but_possible_shapes(shape, letters):
    for model in (letters, signkiosk.load()):
        assert model.predict(np.zeros(shape, np.uint8)).label is None


@pytest.mark.parametrize(
    ("array", "cause"),
    [
        (CLEAN / 255, "float64"),
        (CLEAN.transpose(2, 0, 1), "shape"),
        (CLEAN[None], "shape"),
        (CLEAN[:0], "shape"),
        (None, "NoneType"),
    ],
)
def test_impossible_arrays(array, cause):
    with pytest.raises(InputError, match=cause):
        signkiosk.load().predict(array)


def test_a_new_process_reads_heif(tmp_path):
    IMAGE.save(tmp_path / "a.heic")
    assert records(process("predict", tmp_path / "a.heic", "--json").stdout)[0]["label"] == "b"
