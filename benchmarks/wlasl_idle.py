"""Hands that rest, rise or fall, before and after the signs of WLASL's train split: "no sign" for stills."""

import cv2
import numpy as np

from benchmarks.common import DATA, RUNS, data_set
from signkiosk import atomic
from signkiosk.arrays import Array
from signkiosk.datasets import Sample
from signkiosk.media.clips import read_frames
from signkiosk.tracking import shapes
from signkiosk_train.dictionary.landmark_set import LandmarkClip, read_landmark_set

NAME = "wlasl100"
_PICTURES = 300
_BELOW_SIGNING_FACES = 0.8  # from the highest place of a hand in the clip
_CHEST_FACES = 1.6  # below the face's centre


def pictures() -> list[Sample]:
    """`wlasl2000`'s landmarks of the same clips say which frames to take."""
    videos = {sample.path.stem: sample.path for sample in data_set(NAME).samples if sample.part == "train"}
    clips = [clip for clip in read_landmark_set(DATA / "wlasl2000") if clip.video_id in videos]
    rng, samples = np.random.default_rng(0), []
    for clip in [clips[index] for index in rng.permutation(len(clips))]:
        if len(frames := _idle_frames(clip)) and len(samples) < _PICTURES:
            file, share = RUNS / "wlasl-idle" / f"{clip.video_id}.png", rng.choice(frames) / len(clip.points)
            if not file.exists():
                video = [frame.picture.copy() for frame in read_frames(videos[clip.video_id])]
                atomic.write(file, cv2.imencode(".png", video[int(share * len(video))])[1].tobytes())
            samples.append(Sample(file, None, origin=NAME))
    return samples


def _idle_frames(clip: LandmarkClip) -> Array:
    """Those that show a hand, and none above the chest or near the height of the sign."""
    records = clip.records()
    hands, face = records["hands"], records["face"][:, 2:]
    below_face = np.where(hands["presence"] > 0, shapes.centre(hands["points"])[..., 1] / face, np.inf).min(1)
    highest = max(below_face.min() + _BELOW_SIGNING_FACES, _CHEST_FACES)
    return np.flatnonzero(np.isfinite(below_face) & (below_face > highest))
