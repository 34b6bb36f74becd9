"""Who is in front of the camera, and whose a hand is."""

import math

from signkiosk.arrays import Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking.detector import detect
from signkiosk.tracking.roi import RotatedRoi

REST_LINE = 2.7
"""A hand more than this many widths below the face's centre, about at the waist, is resting."""

_GONE_LINE = 3.2  # below this, a hand is not worth following
_THRESHOLD, _SURE, _DOUBT = 0.55, 0.8, 0.25
_AS_NEAR = 0.72  # a face at least this large, against the largest, may be the signer's
_SMALLEST_PALM = 0.33  # in widths of its owner's face
_LARGEST_HAND = 3.6  # its region, in widths of a face; about 1.6 is usual
_REACH = 4.0  # widths of the face, sideways


def find_faces(graphs: Graphs, picture: Picture) -> tuple[list[RotatedRoi], bool]:
    """Largest first, and whether that one is surely a face: flowers and treetops can pass for a doubtful one.

    The network knows faces from about 20 of its pixels up, so it may look twice.
    """
    typical = math.sqrt(picture.shape[0] * picture.shape[1])
    found = detect(graphs, "face", picture, min(160 / typical, 2), _THRESHOLD)
    if typical > 200 and not (found and found[0].score > _SURE):  # from afar, a whole body can pass for a face
        closer = detect(graphs, "face", picture, min(416 / typical, 1), _THRESHOLD)
        found = max(found, closer, key=lambda faces: faces[0].score if faces else 0)
    likely = sorted((face for face in found if face.score > found[0].score - _DOUBT), key=lambda face: -face.side)
    return [RotatedRoi(face.x, face.y, face.side) for face in likely], bool(likely and likely[0].score > _SURE)


def nearest_faces(faces: list[RotatedRoi]) -> list[RotatedRoi]:
    return [face for face in faces if face.side >= _AS_NEAR * faces[0].side]


def face_too_small(hand: RotatedRoi, face: RotatedRoi) -> bool:
    """Such a face is far behind the hand, or is a fingertip, and says nothing about where hands rest or reach."""
    return hand.side > _LARGEST_HAND * face.side


def is_lowered(hand: RotatedRoi, face: RotatedRoi | None) -> bool:
    return face is not None and hand.y > face.y + _GONE_LINE * face.side and not face_too_small(hand, face)


def owner(palm: RotatedRoi, faces: list[RotatedRoi]) -> RotatedRoi | None:
    """The face that a palm most likely belongs to, if any could."""

    def assignment_cost(face: RotatedRoi) -> float:
        sideways = abs(palm.x - face.x) / max(face.side, palm.side)
        if sideways > _REACH or palm.side < _SMALLEST_PALM * face.side:
            return math.inf
        return sideways / 2 + abs(math.log(palm.side / (0.8 * face.side)))

    best = min(faces, key=assignment_cost, default=None)
    return best if best and assignment_cost(best) < math.inf else None
