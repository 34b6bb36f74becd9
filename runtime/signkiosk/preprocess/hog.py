"""Histograms of oriented gradients: 9 bins, 8x8 cells, 2x2 blocks, L2-Hys, equal to scikit-image's.

Gradients of 8-bit pixels are whole numbers, so the bin of every possible gradient is looked up in a table.
That is both faster than an arctangent and exact on the edges of bins.
"""

from functools import cache

import cv2
import numpy as np

from signkiosk.arrays import Array, Picture

SIZE, CELL, BINS = 128, 8, 9
CELLS = SIZE // CELL
LENGTH = (CELLS - 1) ** 2 * 4 * BINS

_SHARPEN = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]], np.float32)  # the picture minus its Laplacian
_EPSILON = 1e-5
_SUM_TO_MEAN = 255 * CELL * CELL  # scikit-image takes means of gradients of pixels from 0 to 1


def enhance(picture: Picture) -> Array:
    """(128, 128) uint8: grey, sharpened with the 4-neighbour Laplacian, then stretched to span 0 to 255."""
    sharp = cv2.filter2D(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), -1, _SHARPEN)
    return cv2.normalize(sharp, sharp, 0, 255, cv2.NORM_MINMAX)


def hog(grey: Array) -> Array:
    """(8100,) float32 from (128, 128) uint8."""
    bin_of_gradient, first_bin_of_pixel, cells_of_block = _tables()
    # OpenCV mirrors the border, which gives the zero gradient that scikit-image has there.
    across = cv2.Sobel(grey, cv2.CV_32F, 1, 0, ksize=1)
    down = cv2.Sobel(grey, cv2.CV_32F, 0, 1, ksize=1)
    gradient = cv2.addWeighted(down, 511, across, 1, 255 * 511 + 255).astype(np.intp).ravel()
    bins = first_bin_of_pixel + bin_of_gradient.take(gradient, mode="wrap")
    cells = np.bincount(bins, cv2.magnitude(across, down).ravel(), CELLS * CELLS * BINS)
    blocks: Array = cells.astype(np.float32).reshape(-1, BINS).take(cells_of_block, axis=0).reshape(-1, 4 * BINS)
    _normalise(blocks, _EPSILON * _SUM_TO_MEAN)
    cv2.threshold(blocks, 0.2, 0, cv2.THRESH_TRUNC, blocks)
    _normalise(blocks, _EPSILON)
    return blocks.ravel()


def _normalise(blocks: Array, epsilon: float) -> None:
    blocks *= (1 / np.sqrt(np.einsum("ij,ij->i", blocks, blocks) + epsilon**2))[:, None]


@cache
def _tables() -> tuple[Array, Array, Array]:
    down, across = np.ogrid[-255:256, -255:256]
    bin_of_gradient = (np.degrees(np.arctan2(down, across)) * (BINS / 180) + BINS).astype(np.uint8) % BINS
    cell = np.arange(CELLS * CELLS).reshape(CELLS, CELLS)
    first_bin_of_pixel = (cell * BINS).repeat(CELL, 0).repeat(CELL, 1).astype(np.uint16)
    cells_of_block = np.lib.stride_tricks.sliding_window_view(cell, (2, 2))
    return bin_of_gradient.ravel(), first_bin_of_pixel.ravel(), cells_of_block.ravel()
