import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage.feature import hog as reference

from signkiosk.media.files import media_files
from signkiosk.media.pictures import read_picture
from signkiosk.media.scaling import resize
from signkiosk.preprocess.hog import enhance, hog

DOWN, ACROSS = np.mgrid[:128, :128]


def assert_matches(grey):
    grey = grey.astype(np.uint8)
    np.testing.assert_allclose(hog(grey), reference(grey / 255, 9, (8, 8), (2, 2), "L2-Hys"), rtol=0, atol=1e-5)


@pytest.mark.parametrize(
    "grey",
    [0 * DOWN, 0 * DOWN + 255, ACROSS, 255 - ACROSS, DOWN, DOWN + ACROSS,
     (DOWN == 60) & (ACROSS == 7), (ACROSS // 2 + DOWN // 2) % 2 * 255],
    ids=["black", "white", "0 degrees", "180 degrees", "90 degrees", "diagonal", "one faint pixel", "checks"],
)  # fmt: skip
def test_flat_areas_and_ramps(grey):
    assert_matches(grey)


def test_the_gradients_nearest_to_each_edge_of_a_bin():
    down, across = np.mgrid[-255:256, -255:256].reshape(2, -1)
    degrees = np.degrees(np.arctan2(down, across))
    gap = np.where(down == 0, 1, np.abs((degrees + 10) % 20 - 10))
    grey = np.zeros((128, 128), int)
    for cell, index in enumerate(np.argsort(gap)[:256]):
        y, x = np.array(divmod(cell, 16)) * 8 + 4
        grey[y + np.sign(down[index]), x], grey[y, x + np.sign(across[index])] = abs(down[index]), abs(across[index])
    assert_matches(grey)


@given(st.integers(0, 2**32), st.integers(1, 256), st.sampled_from([1, 2, 8, 32]))
def test_generated_pictures(seed, levels, patch):
    noise = np.random.default_rng(seed).integers(0, levels, (128 // patch, 128 // patch))
    assert_matches(noise.repeat(patch, 0).repeat(patch, 1))


def test_real_pictures(real_data):
    for name in ("massey", "isl", "backgrounds"):
        for path in list(media_files(real_data / name))[::100]:
            assert_matches(enhance(resize(read_picture(path), 128, 128)))


def test_enhancing_sharpens_an_edge_and_spans_the_range():
    grey = enhance(np.where(ACROSS < 64, 100, 120).astype(np.uint8)[..., None].repeat(3, 2))
    assert grey[0, 62:66].tolist() == [85, 0, 255, 170]
