"""MediaPipe Hands, lite, with our heads reading its landmarks."""

import itertools
import json
import zipfile
from pathlib import Path

import cv2
import mediapipe
import numpy as np
from mediapipe.tasks.python import BaseOptions, vision

from benchmarks.peers.lite_models import FACES, HANDS
from signkiosk.preprocess import poses
from signkiosk.sessions import Graphs
from signkiosk.tracking.records import FRAME, HAND


def _image(picture):
    return mediapipe.Image(mediapipe.ImageFormat.SRGB, cv2.cvtColor(picture, cv2.COLOR_BGR2RGB))


def tracker(*, still):
    mode = vision.RunningMode.IMAGE if still else vision.RunningMode.VIDEO
    options = vision.HandLandmarkerOptions(BaseOptions(str(HANDS)), running_mode=mode, num_hands=2)
    hands, milliseconds = vision.HandLandmarker.create_from_options(options), itertools.count(step=40)

    def track(picture):
        found = hands.detect(_image(picture)) if still else hands.detect_for_video(_image(picture), next(milliseconds))
        (height, width), records = picture.shape[:2], np.zeros(2, HAND)
        for slot, marks in enumerate(found.hand_landmarks[:2]):
            side = found.handedness[slot][0]
            right = side.score if side.category_name == "Right" else 1 - side.score
            world = [(mark.x, mark.y, mark.z) for mark in found.hand_world_landmarks[slot]]
            records[slot] = 1, right, [(m.x * width, m.y * height, m.z * width) for m in marks], world, 0, 0
        return records

    return track


def _letters_head(model):
    """With as little of signkiosk as it takes, as this peer is also timed from its start."""
    with zipfile.ZipFile(model) as archive:
        labels = [*json.loads(archive.read("manifest.json"))["labels"], None]
        graphs = Graphs({"head": archive.read("head.onnx")}, threads=1)
    barred = [-np.inf if label and label.isdigit() else 0 for label in labels]
    return lambda inputs: labels[(graphs.run("head", inputs)[0].mean(0) + barred).argmax()]


def _words_head(model):
    from signkiosk.extractors.signs import Signs
    from signkiosk.head import make_head
    from signkiosk.modelfile import HEAD, read_model
    from signkiosk.preprocess.signs import DEPTH_SCALE

    manifest, graphs = read_model(Path(model))
    head = make_head(manifest, Signs(Graphs({HEAD: graphs[HEAD]}, threads=1)), None)

    def label(records):
        records["hands"]["points"][..., 2] /= DEPTH_SCALE  # MediaPipe has corrected the depth already
        return head.decide(head.confidences(records), head.thresholds.predict, 1).label

    return label


def letter(threads, model):
    track, head = tracker(still=True), _letters_head(model)

    def answer(picture):
        hands = track(picture)
        return head(poses.features_with_embeddings(poses.with_mirror_image(hands))) if hands["presence"].any() else None

    return answer


def word(stride, threads, model):
    """The face is found once in each clip, which costs next to nothing."""
    track, head = tracker(still=False), _words_head(model)
    faces = vision.FaceDetector.create_from_model_path(str(FACES))

    def answer(path):
        capture, rows, face, index = cv2.VideoCapture(path), [], (0, 0, 0), 0
        while capture.grab():
            if index % stride == 0:
                picture = capture.retrieve()[1]
                if not face[2] and (found := faces.detect(_image(picture)).detections):
                    box = found[0].bounding_box
                    face = box.origin_x + box.width / 2, box.origin_y + box.height / 2, box.width
                rows.append((index / 25, face, (2 * index, 2 * index + 1), track(picture), False))
            index += 1
        records = np.array(rows, FRAME)
        return head(records)

    return answer


def live(threads):
    """Tracking alone, with no classifier, which favours the peer."""
    track = tracker(still=False)
    return lambda frame: int(track(frame[0])["presence"].sum())


def count(still, threads):
    """How many hands it sees in a picture, or in every second frame of a clip."""
    track = tracker(still=still)
    if still:
        return lambda picture: [int(track(picture)["presence"].sum())]

    def answer(path):
        capture, counts = cv2.VideoCapture(path), []
        while (frame := capture.read()[1]) is not None:
            counts.append(int(track(frame)["presence"].sum()))
        return counts[::2]

    return answer
