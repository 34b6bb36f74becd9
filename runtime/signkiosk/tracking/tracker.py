"""Follow one signer's hands from frame to frame.

A followed hand costs one run of the landmark network a frame, half as many while it keeps its shape, and none
while it keeps still. The palm detector runs only while a hand is missing.
"""

import itertools
import math
from typing import NamedTuple

import numpy as np

from signkiosk.arrays import Array, Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking import change, flow
from signkiosk.tracking.colour import in_colour, tone_for
from signkiosk.tracking.detector import Detection
from signkiosk.tracking.faces import REST_LINE, face_too_small, find_faces, is_lowered, nearest_faces, owner
from signkiosk.tracking.landmarks import Hand, around_palm, locate, roi_error
from signkiosk.tracking.roi import RotatedRoi
from signkiosk.tracking.search import SWEEP_SECONDS, PalmSearch
from signkiosk.tracking.stills import find_again, refine_landmarks
from signkiosk.tracking.track import Track

_PRESENT, _NEWLY_PRESENT = 0.5, 0.6
_FACE_SECONDS = 0.6
_MEMORY_SECONDS = 1.0  # a lost hand keeps its identity this long, and an idle signer their turn


class TrackedFrame(NamedTuple):
    time: float
    hands: dict[int, Hand]
    """Up to two, by an identity that lasts while the hand is in view."""
    face: RotatedRoi | None
    sure_of_face: bool
    moved: bool
    """Whether anything in the picture changed since the frame before."""


class Tracker:
    """Holds one video's state. Frames must be of one size, with rising times.

    For signs that are `held`, each new pose gets the care that a still picture would.
    """

    def __init__(self, graphs: Graphs, *, held: bool = False) -> None:
        self._graphs, self._held = graphs.with_threads(1), held
        self._tracks: list[Track] = []
        self._identities = itertools.count()
        self._faces: list[RotatedRoi] = []
        self._signer: RotatedRoi | None = None
        self._sure_of_face = False
        self._tone: Array | None = None
        self._previous: Picture | None = None
        self._search = PalmSearch(self._graphs)
        self._faces_time = self._face_seen = self._time = -math.inf

    def track(self, picture: Picture, time: float) -> TrackedFrame:
        small = change.thumbnail(picture)
        moved = self._previous is None or bool(change.mask(self._previous, small).any())
        self._previous = small
        picture = in_colour(picture)
        if time - self._faces_time >= (_FACE_SECONDS if moved else SWEEP_SECONDS):
            self._update_faces(picture, time)
        lost = self._follow(picture, time)
        if len(self._seen(time)) < 2:
            faces = [self._signer] if self._signer else nearest_faces(self._faces)
            followed = [track.hand.roi for track in self._seen(time)]
            for palm in self._search.palms(picture, small, time, faces, followed, lost, self._tone):
                self._consider(picture, palm, time)
        self._tracks = [track for track in self._tracks if time - track.time < _MEMORY_SECONDS]
        if not self._tracks:
            self._signer = None
        hands = {track.identity: track.hand for track in self._seen(time)}
        return TrackedFrame(time, hands, self._face, self._sure_of_face, moved)

    @property
    def _face(self) -> RotatedRoi | None:
        return self._signer or next(iter(self._faces), None)

    def _seen(self, time: float) -> list[Track]:
        return [track for track in self._tracks if track.time == time]

    def _update_faces(self, picture: Picture, time: float) -> None:
        self._faces_time = time
        hands = [track.hand.roi for track in self._tracks]
        found, self._sure_of_face = find_faces(self._graphs, picture)
        found = [face for face in found if not any(face_too_small(hand, face) for hand in hands)]
        if self._signer and any(face_too_small(hand, self._signer) for hand in hands):
            self._signer, self._faces = None, []
        if self._signer:
            same = [face for face in found if face.distance(self._signer) < 1]
            if same:
                self._signer = same[0]
            else:  # signs often cover the face
                found = sorted([*found, self._signer], key=lambda face: -face.side)
        if found:
            self._faces, self._face_seen = found, time
        elif time - self._face_seen > _MEMORY_SECONDS:
            self._faces = []
        self._tone = tone_for(picture, self._face) if self._face else None

    def _follow(self, picture: Picture, time: float) -> list[RotatedRoi]:
        """Move each hand of the frame before into this one. Returns where those that got away last were."""
        latest, lost = self._time, []
        self._time = time
        for track in sorted(self._seen(latest), key=lambda track: -track.hand.presence):
            resting = self._signer and track.hand.roi.y > self._signer.y + REST_LINE * self._signer.side
            if (track.refined or resting) and change.is_slight(track.patch, picture, track.hand.roi, bool(resting)):
                track.time, track.velocity = time, np.zeros(2)
            elif not track.propagate_by_flow(expected := track.expected(picture, time), picture, time):
                hand = self._locate(picture, expected)
                if hand and hand.presence > _PRESENT and not self._is_known(hand, time):
                    track.move(hand, picture, time)
                else:
                    lost.append(track.hand.roi)
                continue
            if self._held and not resting:
                self._examine(picture, track)
        return lost

    def _examine(self, picture: Picture, track: Track) -> None:
        if track.examined is None or not change.is_alike(track.examined, picture, track.hand.roi):
            hand = find_again(self._graphs, picture, track.hand)
            if hand.presence > track.hand.presence - 0.1:
                track.move(hand, picture, track.time)
                track.refined, track.velocity = True, np.zeros(2)
            track.examined = track.patch

    def _locate(self, picture: Picture, region: RotatedRoi) -> Hand | None:
        """None for a hand that has left the picture, or hangs far below where signs are made."""
        in_view = 0 < region.x < picture.shape[1] and 0 < region.y < picture.shape[0]
        if not in_view or is_lowered(region, self._signer):
            return None
        hand = locate(self._graphs, picture, region, tone=self._tone)
        if hand.presence > 0.2 and roi_error(region, hand) > 2:  # a fast hand lies at the region's edge
            again = locate(self._graphs, picture, hand.roi, tone=self._tone)
            return again if again.presence > hand.presence - 0.1 else hand
        return hand

    def _consider(self, picture: Picture, palm: Detection, time: float) -> None:
        seen = self._seen(time)
        if len(seen) == 2 or any(track.hand.covers(palm) for track in seen):
            return
        face = owner(RotatedRoi(palm.x, palm.y, palm.side), self._faces)
        if self._faces and face not in ([self._signer] if self._signer else nearest_faces(self._faces)):
            return
        region = around_palm(palm)
        hand = refine_landmarks(self._graphs, picture, region) if self._held else self._locate(picture, region)
        if not hand or hand.presence < _NEWLY_PRESENT or self._is_known(hand, time):
            return
        self._signer = face
        if face and face_too_small(hand.roi, face):
            self._signer, self._faces, self._tone = None, [], None
        missing = [track for track in self._tracks if track.time < time]
        same = min(
            missing,
            key=lambda t: t.hand.roi.distance(hand.roi) + abs(t.hand.handedness - hand.handedness),
            default=None,
        )
        if same and (len(self._tracks) == 2 or abs(same.hand.handedness - hand.handedness) < 0.5):
            same.move(hand, picture, time)
            same.velocity = np.zeros(2)
        else:
            looks = change.patch(picture, hand.roi), flow.surroundings(picture, hand)
            self._tracks.append(Track(next(self._identities), hand, time, np.zeros(2), *looks))

    def _is_known(self, hand: Hand, time: float) -> bool:
        return any(hand.is_same(track.hand) for track in self._seen(time))
