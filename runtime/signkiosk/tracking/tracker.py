"""Follow the signer's hands from frame to frame.

A followed hand costs one run of the landmark network a frame, and none while it keeps still. The palm detector
runs only while a hand is missing, and only where the picture has changed.
"""

import itertools
import math
from typing import NamedTuple

from signkiosk.arrays import Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking import change
from signkiosk.tracking.colour import AutoGain, in_colour
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.detector import Detection
from signkiosk.tracking.faces import Face, face_too_small, find_face_again, find_faces, owner
from signkiosk.tracking.landmarks import Hand, around_palm
from signkiosk.tracking.person import Person
from signkiosk.tracking.roi import RotatedRoi
from signkiosk.tracking.signer import choose_signer, may_sign, prominence
from signkiosk.tracking.stills import find_close_up


class TrackedFrame(NamedTuple):
    """What the tracker saw of the signer in one frame."""

    time: float
    hands: dict[int, Hand]
    """Up to two, by an identity that lasts while the hand is in view."""
    face: RotatedRoi | None
    """The signer's, or while nobody signs the nearest person's."""
    sure_of_face: bool
    moved: bool
    """Whether anything in the picture changed since the frame before."""
    person: int = 0
    """The identity of the one whose face and hands these are."""
    prominence: float = 0.0
    """How much that person's hands have moved of late, weighted by nearness."""


class Tracker:
    """Holds one video's state. Frames must be of one size, with rising times."""

    def __init__(self, graphs: Graphs) -> None:
        self._graphs = graphs.with_threads(1)
        self._identities = itertools.count()
        self._people = [Person(self._graphs, self._identities)]
        """Nearest first. With no face in view there is one person, who has none."""
        self._signer: Person | None = None
        self._gain = AutoGain()
        self._previous: Picture | None = None
        self._faces_time = self._face_search_time = self._close_look_time = self._close_up_time = -math.inf

    def track(self, picture: Picture, time: float) -> TrackedFrame:
        """`time` is in seconds."""
        picture = in_colour(self._gain.apply(picture, time))
        thumbnail = change.thumbnail(picture)
        moved = self._previous is None or bool(change.mask(self._previous, thumbnail).any())
        self._previous = thumbnail
        if time - self._faces_time >= (CONFIG.face_interval_s if moved else CONFIG.sweep_interval_s):
            self._update_people(picture, time, moved=moved)

        candidates = [person for person in self._people if may_sign(person, self._signer, time)]
        lost = [person.follow(picture, time) for person in self._people]
        for person, its_lost in zip(self._people, lost, strict=True):
            if person in candidates and len(person.hands) < 2:
                followed = [hand.roi for hand in person.hands.values()]
                for palm in person.search.palms(picture, thumbnail, time, person.face, followed, its_lost, person.tone):
                    self._consider(palm, picture, time)
        if moved and not self._hands and not self._people[0].sure_of_face:
            self._look_for_close_up(picture, time)

        self._signer = choose_signer(self._people, self._signer, time)
        shown, hands = (self._signer, self._signer.hands) if self._signer else (self._people[0], {})
        return TrackedFrame(time, hands, shown.face, shown.sure_of_face, moved, shown.identity, prominence(shown))

    @property
    def _hands(self) -> list[Hand]:
        return [hand for person in self._people for hand in person.hands.values()]

    def _update_people(self, picture: Picture, time: float, *, moved: bool) -> None:
        """Give each face that is found to its person, or to a new one, and forget those who have gone."""
        self._faces_time = time
        for face in self._find_faces(picture, time, moved=moved):
            if person := self._person_for(face):
                person.see_face(face, picture, time)

        def is_there(person: Person) -> bool:
            """Signs often cover the face, and only the close look finds a small one."""
            patience = CONFIG.memory_s + CONFIG.sweep_interval_s * (len(self._people) > 1 and person.sure_of_face)
            return bool(person.tracks) or time - person.face_time <= patience

        people = sorted(filter(is_there, self._people), key=lambda person: -(person.face.side if person.face else 0))
        if not people:
            people = self._people[:1]
            people[0].see_face(None, picture, time)
        smallest = CONFIG.too_far_ratio * people[0].face.side if people[0].face else 0
        self._people = [one for one in people if not one.face or one.face.side >= smallest][: CONFIG.max_people]

    def _find_faces(self, picture: Picture, time: float, *, moved: bool) -> list[Face]:
        signer, since_search = self._signer, time - self._face_search_time
        if signer and signer.face and signer.sure_of_face and signer.tracks and since_search < CONFIG.sweep_interval_s:
            return find_face_again(self._graphs, picture, signer.face)
        self._face_search_time = time
        # Motion that no hand explains may come from somebody too small for the usual look.
        unexplained = moved and all(time - person.signing_time > CONFIG.face_interval_s for person in self._people)
        closely = unexplained and time - self._close_look_time >= CONFIG.sweep_interval_s
        if closely:
            self._close_look_time = time
        return find_faces(self._graphs, picture, closely=closely)

    def _person_for(self, face: Face) -> Person | None:
        """None for what is no face, but a hand or a part of one."""
        if any(face_too_small(hand.roi, face.roi) for hand in self._hands):
            return None
        known = [person for person in self._people if person.face and person.face.distance(face.roi) < 1]
        if same := known or [person for person in self._people if not person.face]:
            return same[0]
        if any(hand.roi.distance(face.roi) < 0.5 for hand in self._hands):
            return None
        if doubtful := [person for person in self._people if not person.sure_of_face and face.is_sure]:
            return doubtful[0]
        if not face.is_sure and any(person.sure_of_face and person.tracks for person in self._people):
            return None
        self._people.append(Person(self._graphs, self._identities))
        return self._people[-1]

    def _consider(self, palm: Detection, picture: Picture, time: float) -> None:
        """Follow the palm's hand, if it is a new one."""
        if any(hand.covers(palm) for hand in self._hands):
            return
        face = self._owner(RotatedRoi(palm.x, palm.y, palm.side))
        # A doubtful face rules out no hand.
        fitting = (p for p in self._people if (p.face == face if face else not p.sure_of_face))
        if (person := next(fitting, None)) and len(person.hands) < 2:
            hand = person.locate(picture, around_palm(palm))
            if hand and hand.presence > CONFIG.new_presence and not any(map(hand.is_same, self._hands)):
                person.add(hand, picture, time)

    def _owner(self, palm: RotatedRoi) -> RotatedRoi | None:
        """Beside a sure face, a doubtful one that lies on the palm is a fist, and owns nothing."""
        sure = [person.face for person in self._people if person.face and person.sure_of_face]
        doubtful = [person.face for person in self._people if person.face and not person.sure_of_face]
        return owner(palm, sure + [face for face in doubtful if not sure or face.distance(palm) > 1])

    def _look_for_close_up(self, picture: Picture, time: float) -> None:
        if time - self._close_up_time >= CONFIG.wide_search_interval_s:
            self._close_up_time = time
            for hand in find_close_up(self._graphs, picture):
                self._people[0].see_face(None, picture, time)
                self._people[0].add(hand, picture, time)
