"""Who is in front of the camera, and whose a hand is."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from signkiosk.arrays import Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking.colour import evened
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.detector import detect
from signkiosk.tracking.roi import RotatedRoi

_COARSE, _FINE = 160, 416  # the side of a square with as many pixels as the detector gets
_NEARBY, _NEARBY_LOOK = 2.0, 63  # widths of a known face, and the pixels that they get
_SMALLEST_TRUSTED = 24  # of the detector's pixels across a face


class Face(NamedTuple):
    """A detected face, with the detector's score."""

    roi: RotatedRoi
    score: float

    @property
    def is_sure(self) -> bool:
        return self.score > CONFIG.sure_face_score


def find_faces(graphs: Graphs, picture: Picture, *, closely: bool = False) -> list[Face]:
    """Largest first. The network knows faces from about 20 of its pixels up, so it looks `closely` if in doubt."""
    typical = math.sqrt(picture.shape[0] * picture.shape[1])

    def look(shown: Picture, scale: float) -> list[Face]:
        found = detect(graphs, "face", shown, scale, CONFIG.face_score)
        return [Face(RotatedRoi(face.x, face.y, face.side), face.score) for face in found]

    faces = look(picture, scale := min(_COARSE / typical, 2))
    # From afar, a head with its shoulders can pass for a face.
    trusted = [face for face in faces if face.is_sure and face.roi.side * scale > _SMALLEST_TRUSTED]
    if typical > 200 and (closely or not faces or trusted != faces):
        closer = look(picture, min(_FINE / typical, 1))
        faces = trusted if closer else faces
        faces += [face for face in closer if all(face.roi.distance(other.roi) > 1 for other in faces)]
    if closely and not faces:  # against the light
        faces = look(evened(picture, lift=0.4), min(_FINE / 2 / typical, 1))
    best = max((face.score for face in faces), default=0)
    likely = [face for face in faces if face.score > best - CONFIG.rival_face_margin]
    return sorted(likely, key=lambda face: -face.roi.side)


def find_face_again(graphs: Graphs, picture: Picture, known: RotatedRoi) -> list[Face]:
    """The sure face that is about where a `known` one was, if any. This costs a sixth of a search."""
    box, scale = known.box(_NEARBY / 2, picture), _NEARBY_LOOK / (_NEARBY * known.side)
    found = detect(graphs, "face", picture, scale, CONFIG.sure_face_score, within=box)
    return [Face(RotatedRoi(face.x, face.y, face.side), face.score) for face in found[:1]]


def face_too_small(hand: RotatedRoi, face: RotatedRoi) -> bool:
    """Such a face is far behind the hand, or is a fingertip, and says nothing about where hands rest or reach."""
    return hand.side > CONFIG.largest_hand_faces * face.side


def is_below(hand: RotatedRoi, face: RotatedRoi | None, line: float) -> bool:
    """Whether the hand is more than `line` widths of the face below it."""
    return face is not None and hand.y > face.y + line * face.side and not face_too_small(hand, face)


def assignment_cost(palm: RotatedRoi, face: RotatedRoi) -> float:
    """How badly a palm fits a face by place and size. Infinite if it cannot be that person's."""
    sideways = abs(palm.x - face.x) / max(face.side, palm.side)
    if sideways > CONFIG.reach_faces or palm.side < CONFIG.smallest_palm_faces * face.side:
        return math.inf
    return sideways / 2 + abs(math.log(palm.side / (CONFIG.usual_palm_faces * face.side)))


def owner(palm: RotatedRoi, faces: Sequence[RotatedRoi]) -> RotatedRoi | None:
    """The face that a palm most likely belongs to, if any could."""
    best = min(faces, key=lambda face: assignment_cost(palm, face), default=None)
    return best if best and assignment_cost(palm, best) < math.inf else None
