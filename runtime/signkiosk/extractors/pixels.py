"""The static paper's input: the whole picture at 128x128, and its HOG."""

from typing import ClassVar

from signkiosk.arrays import Array, Inputs, Picture
from signkiosk.extractors.base import PictureExtractor
from signkiosk.media.scaling import resize
from signkiosk.preprocess import hog


class Pixels(PictureExtractor):
    """The extractor of the `static-*` recipes."""

    enough_pixels = 2 * hog.SIZE
    needs_close_up = True
    settings: ClassVar = {"size": hog.SIZE, "order": "BGR", "hog_cell": hog.CELL, "hog_bins": hog.BINS}
    hint = "this model needs a hand that fills the picture; for whole frames use one that tracks hands: letters"

    def observe(self, picture: Picture) -> Array:
        """(128, 128, 3) uint8."""
        return resize(picture, hog.SIZE, hog.SIZE)

    @staticmethod
    def encode(observation: Array) -> Inputs:
        return {"pixels": observation[None], "hog": hog.hog(hog.enhance(observation))[None]}
