"""Push frames from a camera of your own: `python examples/own_camera.py MODEL SOURCE`.

OpenCV stands in for your camera's library here. Anything that gives uint8 BGR or grey arrays will do.
"""

import sys
import time

import cv2

import signkiosk

model, source = sys.argv[1:]
stream = signkiosk.load(model).stream()
camera = cv2.VideoCapture(int(source) if source.isdecimal() else source)

while (frame := camera.read()[1]) is not None:
    # Use the time at which the frame was taken. A file knows it; for a camera, now is near enough.
    timestamp = time.monotonic() if source.isdecimal() else camera.get(cv2.CAP_PROP_POS_MSEC) / 1000
    for sign in stream.push(frame, timestamp):
        print(sign.label, f"{sign.confidence:.0%}")
