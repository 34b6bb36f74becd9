"""The feature cache's key, under edits to the project's own source."""

from dataclasses import replace
from pathlib import Path

import pytest

from signkiosk_train import source_digest
from signkiosk_train.observations import cache_key
from signkiosk_train.recipes import RECIPES


@pytest.fixture
def key_after(monkeypatch):
    """A recipe's key, were `old` replaced with `new` in one file."""
    read_bytes = Path.read_bytes

    def key(recipe, file, old, new):
        def edited(path):
            if not path.match(file):
                return read_bytes(path)
            assert old.encode() in read_bytes(path)
            return read_bytes(path).replace(old.encode(), new.encode())

        source_digest._read.cache_clear()
        monkeypatch.setattr(Path, "read_bytes", edited)
        return cache_key(RECIPES[recipe])

    yield key
    source_digest._read.cache_clear()


@pytest.mark.parametrize(
    "edit",
    [
        ("letters", "recipes/lighting.py", "cv2.LUT", "cv2.other"),
        ("letters", "extractors/base.py", "path, self.enough_pixels", "path, 9"),
        ("letters", "tracking/shapes.py", "np.", "other."),
        ("words", "media/pacing.py", "return", "return not"),
        ("static-paper", "preprocess/hog.py", "128", "96"),
        ("words-paper", "extractors/backbone.py", "rate = 30", "rate = 31"),
    ],
)
def test_code_that_shapes_observations_changes_the_key(key_after, edit):
    assert cache_key(RECIPES[edit[0]]) != key_after(*edit)


@pytest.mark.parametrize(
    "edit",
    [
        ("words", "preprocess/movements.py", "np.", "other."),
        ("static-paper", "extractors/pixels.py", "hog.enhance", "hog.other"),
        ("static-compact", "recipes/close_ups.py", "rng.random() < 0.1", "rng.random() < 0.2"),
        ("letters", "recipes/lighting.py", "Black stays black.", "Other words."),
        ("static-paper", "extractors/base.py", "lies outside", "is beyond"),
    ],
)
def test_code_that_only_encodes_trains_or_explains_does_not(key_after, edit):
    assert cache_key(RECIPES[edit[0]]) == key_after(*edit)


def test_recipes_that_observe_alike_share_a_key():
    recipe = RECIPES["static-paper"]
    assert (
        cache_key(replace(recipe, name="other", epochs=1)) == cache_key(recipe) != cache_key(RECIPES["static-compact"])
    )
