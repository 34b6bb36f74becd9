"""One person in view: a face, up to two followed hands, and how much those have moved of late."""

import math
from collections.abc import Iterator

from signkiosk.arrays import Array, Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking import change
from signkiosk.tracking.colour import tone_for
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.faces import Face, face_too_small, is_below
from signkiosk.tracking.landmarks import FULL, SMALL, Hand, follow_landmarks, locate
from signkiosk.tracking.roi import RotatedRoi
from signkiosk.tracking.search import PalmSearch
from signkiosk.tracking.stills import find_again
from signkiosk.tracking.track import Track

_LONGEST_STEP_ROIS = 0.3  # a larger jump is the tracker's, and no motion
_FINGER_RATIO = 0.55  # hands often overlap in a sign, but one is never this much smaller


class Person:
    """Somebody whose face is out of view has none. `identities` numbers the person, and then each new hand."""

    def __init__(self, graphs: Graphs, identities: Iterator[int]) -> None:
        self.identity = next(identities)
        self.face: RotatedRoi | None = None
        self.sure_of_face = False
        self.tone: Array | None = None
        self.face_time = self.signing_time = -math.inf
        self.motion = 0.0
        """The distance that raised hands have covered, in sides of their regions, fading with time."""
        self.tracks: list[Track] = []
        self.search = PalmSearch(graphs)
        self._graphs, self._identities = graphs, identities
        self._time = -math.inf

    @property
    def hands(self) -> dict[int, Hand]:
        """Those in the latest frame, by identity."""
        return {track.identity: track.hand for track in self.tracks if track.time == self._time}

    @property
    def face_width(self) -> float:
        """In pixels, or 0 without a face."""
        return self.face.side if self.face else 0.0

    @property
    def is_moving(self) -> bool:
        """Whether their raised hands have moved enough of late to be signing."""
        return self.motion > CONFIG.signing_rois

    def see_face(self, face: Face | None, picture: Picture, time: float) -> None:
        """Take this face as the person's, and set their exposure by it."""
        self.face, self.face_time = face.roi if face else None, time
        self.sure_of_face = bool(face and face.is_sure)
        self.tone = tone_for(picture, face.roi) if face else None

    def follow(self, picture: Picture, time: float) -> list[RotatedRoi]:
        """Move each hand of the frame before into this one. Returns where those that got away last were."""
        followed = [track for track in self.tracks if track.time == self._time]
        elapsed, self._time = time - self._time, time
        self.motion *= math.exp(-elapsed / CONFIG.motion_memory_s)
        highest = min(followed, key=lambda track: track.hand.roi.y, default=None)
        lost = []
        for track in sorted(followed, key=lambda track: -track.hand.presence):
            before = track.hand
            resting = is_below(before.roi, self.face, CONFIG.waist_faces)
            if not self._follow(track, picture, time, resting=resting, leading=track is highest and not resting):
                lost.append(before.roi)
            elif not resting and track.hand is not before:
                step = min(track.hand.distance(before), _LONGEST_STEP_ROIS)
                self.motion += max(step - CONFIG.sway_rois_a_second * elapsed, 0)
        if self.is_moving:
            self.signing_time = time
        self.tracks = [t for t in self.tracks if time - t.time < CONFIG.memory_s and not self._is_finger(t.hand)]
        return lost

    def locate(self, picture: Picture, roi: RotatedRoi, before: Hand | None = None) -> Hand | None:
        """None for a hand that has left the picture, or hangs far below where signs are made."""
        in_view = 0 < roi.x < picture.shape[1] and 0 < roi.y < picture.shape[0]
        if not in_view or is_below(roi, self.face, CONFIG.lowest_hand_faces):
            return None
        hand = follow_landmarks(self._graphs, picture, roi, self.tone)
        if before is None or hand.by_full:
            return hand
        if hand.presence < CONFIG.follow_presence:
            may_be_close_up = before.is_sure and not self.face  # the small network is weakest on those
            return locate(self._graphs, FULL, picture, roi) if may_be_close_up else hand
        # Doubt from motion blur passes, and doubt over a forearm lasts.
        doubt_lasts = max(hand.presence, before.presence) < CONFIG.doubtful_presence
        return locate(self._graphs, FULL, picture, hand.roi, tone=self.tone) if doubt_lasts else hand

    def add(self, hand: Hand, picture: Picture, time: float) -> None:
        """Follow a newly found hand, under the identity of a lost one if it may be that."""
        if self._is_finger(hand):
            return
        if self.face and face_too_small(hand.roi, self.face):
            self.see_face(None, picture, time)

        def unlikeness(track: Track) -> float:
            return track.hand.roi.distance(hand.roi) + abs(track.hand.handedness - hand.handedness)

        lost = min((track for track in self.tracks if track.time < time), key=unlikeness, default=None)
        if lost and (len(self.tracks) == 2 or abs(lost.hand.handedness - hand.handedness) < 0.5):
            lost.update(hand, picture, time)
            lost.keep(time)
        else:
            self.tracks.append(Track(next(self._identities), hand, picture, time))

    def add_close_up(self, hand: Hand, picture: Picture, time: float) -> None:
        """Follow a hand that fills the picture. Whatever passed for a face or a hand was a part of it."""
        self.see_face(None, picture, time)
        self.tracks = [track for track in self.tracks if track.time < time]
        self.add(hand, picture, time)

    def _is_finger(self, hand: Hand) -> bool:
        return any(hand.is_part_of(other, _FINGER_RATIO) for other in self.hands.values())

    def _follow(self, track: Track, picture: Picture, time: float, *, resting: bool, leading: bool) -> bool:
        """Whether the hand is still there. The `leading` one may be spelling, where one finger makes a letter."""
        may_skip = not leading or time - track.still_since >= CONFIG.held_s
        trusted = track.refined or resting
        if may_skip and trusted and change.is_unchanged(track.patch, picture, track.hand.roi, resting=resting):
            track.keep(time)
        else:
            roi = track.expected_roi(picture, time)
            if not track.propagate_by_flow(roi, picture, time, leading=leading):
                hand = self.locate(picture, roi, track.hand)
                if not hand or hand.presence < CONFIG.follow_presence or any(map(hand.is_same, self.hands.values())):
                    return False
                track.update(hand, picture, time)
        return resting or not self._is_held(track) or self._examine(track, picture)

    def _is_held(self, track: Track) -> bool:
        """The small network was trained on bad regions, so it can wait until a pose is clearly held."""
        still_for = track.time - track.still_since
        if SMALL not in self._graphs:
            return still_for > 0
        due = track.time - track.examined_time >= CONFIG.examine_s
        return due and still_for > (CONFIG.examine_s if track.hand.is_sure else CONFIG.held_s)

    def _examine(self, track: Track, picture: Picture) -> bool:
        """Find each new held pose afresh, as in a still picture. False for what proves to be a neck or an arm."""
        if track.examined is None or not change.is_alike(track.examined, picture, track.hand.roi):
            hand, still_since = find_again(self._graphs, picture, track.hand, self.tone), track.still_since
            if hand.presence < CONFIG.follow_presence and not track.hand.is_sure:
                self.tracks.remove(track)
                return False
            if not hand.is_worse_than(track.hand):
                track.update(hand, picture, track.time)
                track.keep(track.time)
                track.refined, track.still_since = True, still_since
            track.examined, track.examined_time = track.patch, track.time
        return True
