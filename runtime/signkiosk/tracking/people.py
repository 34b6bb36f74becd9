"""The people in view: which face is whose, and whose a palm is."""

import itertools
import math

from signkiosk.arrays import Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.faces import Face, face_too_small, find_face_again, find_faces, owner
from signkiosk.tracking.landmarks import Hand
from signkiosk.tracking.person import Person
from signkiosk.tracking.roi import RotatedRoi


class People:
    """Looks for faces when that is due, and keeps a `Person` for each."""

    def __init__(self, graphs: Graphs) -> None:
        self._graphs = graphs
        self._identities = itertools.count()
        self.in_view = [Person(graphs, self._identities)]
        """Nearest first. With no face in view there is one person, who has none."""
        self._update_time = self._search_time = self._close_look_time = -math.inf

    @property
    def hands(self) -> list[Hand]:
        """Everybody's."""
        return [hand for person in self.in_view for hand in person.hands.values()]

    def update(self, picture: Picture, time: float, signer: Person | None, *, moved: bool) -> None:
        """Give each face that is found to its person, or to a new one, and forget those who have gone."""
        if time - self._update_time < (CONFIG.face_interval_s if moved else CONFIG.sweep_interval_s):
            return
        self._update_time = time
        for face in self._find_faces(picture, time, signer, moved=moved):
            if person := self._person_for(face):
                person.see_face(face, picture, time)

        staying = sorted((one for one in self.in_view if self._stays(one, time)), key=lambda one: -one.face_width)
        if not staying:
            staying = self.in_view[:1]
            staying[0].see_face(None, picture, time)
        smallest = CONFIG.too_far_ratio * max(person.face_width * person.sure_of_face for person in staying)
        self.in_view = [one for one in staying if not one.face or one.face_width >= smallest][: CONFIG.max_people]

    def owner(self, palm: RotatedRoi) -> Person | None:
        """Beside a sure face, a doubtful one that lies on the palm is a fist. No doubtful face rules out a palm."""
        sure = [person.face for person in self.in_view if person.face and person.sure_of_face]
        doubtful = [person.face for person in self.in_view if person.face and not person.sure_of_face]
        face = owner(palm, sure + [face for face in doubtful if not sure or face.distance(palm) > 1])
        return next((one for one in self.in_view if (one.face == face if face else not one.sure_of_face)), None)

    def _stays(self, person: Person, time: float) -> bool:
        """Signs often cover the face, and only the close look finds a small one."""
        patience = CONFIG.memory_s + CONFIG.sweep_interval_s * (len(self.in_view) > 1 and person.sure_of_face)
        return bool(person.tracks) or time - person.face_time <= patience

    def _find_faces(self, picture: Picture, time: float, signer: Person | None, *, moved: bool) -> list[Face]:
        search_is_due = time - self._search_time >= CONFIG.sweep_interval_s
        if signer and signer.face and signer.sure_of_face and signer.tracks and not search_is_due:
            return find_face_again(self._graphs, picture, signer.face)
        self._search_time = time
        # Motion that no hand explains may come from somebody too small for the usual look.
        unexplained = moved and all(time - person.signing_time > CONFIG.face_interval_s for person in self.in_view)
        closely = unexplained and time - self._close_look_time >= CONFIG.sweep_interval_s
        if closely:
            self._close_look_time = time
        return find_faces(self._graphs, picture, closely=closely)

    def _person_for(self, face: Face) -> Person | None:
        """None for what is no face, but a hand or a part of one."""
        if any(face_too_small(hand.roi, face.roi) for hand in self.hands):
            return None
        known = [person for person in self.in_view if person.face and person.face.distance(face.roi) < 1]
        if same := known or [person for person in self.in_view if not person.face]:
            return same[0]
        if any(hand.roi.distance(face.roi) < 0.5 for hand in self.hands):
            return None
        if doubtful := [person for person in self.in_view if not person.sure_of_face and face.is_sure]:
            return doubtful[0]
        if not face.is_sure and any(person.sure_of_face and person.tracks for person in self.in_view):
            return None
        self.in_view.append(Person(self._graphs, self._identities))
        return self.in_view[-1]
