"""Draw a few ASL letters into a folder: `python examples/draw_samples.py FOLDER`."""

import sys
from pathlib import Path

import cv2

from signkiosk.drawn import draw

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for letter in "bily":
    cv2.imwrite(str(folder / f"drawn-{letter}.png"), draw(letter))
