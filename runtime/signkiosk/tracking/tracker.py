"""Follow the signer's hands from frame to frame.

A followed hand costs one run of the landmark network a frame, and none while it keeps still. The palm detector
runs only while a hand is missing, and only where the picture has changed.
"""

import math
from typing import NamedTuple

from signkiosk.arrays import Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking import change
from signkiosk.tracking.colour import AutoGain, in_colour, is_backlit, is_gloved
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.detector import Detection
from signkiosk.tracking.landmarks import Hand, around_palm, full_network_agrees
from signkiosk.tracking.people import People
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
    poorly_seen: bool = False
    """Whether a hand is gloved, backlit or in grey. Its fingers are then often misplaced at a high presence."""


class Tracker:
    """Holds one video's state. Frames must be of one size, with rising times."""

    def __init__(self, graphs: Graphs) -> None:
        self._graphs = graphs.with_threads(1)
        self._people = People(self._graphs)
        self._signer: Person | None = None
        self._gain = AutoGain()
        self._previous: Picture | None = None
        self._close_up_time = -math.inf

    def track(self, picture: Picture, time: float) -> TrackedFrame:
        """`time` is in seconds."""
        picture = in_colour(amplified := self._gain.apply(picture, time))
        thumbnail = change.thumbnail(picture)
        moved = self._previous is None or bool(change.mask(self._previous, thumbnail).any())
        self._previous = thumbnail
        self._people.update(picture, time, self._signer, moved=moved)

        people = self._people.in_view
        candidates = [person for person in people if may_sign(person, self._signer, time)]
        lost = [person.follow(picture, time) for person in people]
        for person, its_lost in zip(people, lost, strict=True):
            if person in candidates and len(person.hands) < 2:
                followed = [hand.roi for hand in person.hands.values()]
                for palm in person.search.palms(picture, thumbnail, time, person.face, followed, its_lost, person.tone):
                    self._consider(palm, picture, time)
        sure_of_something = people[0].sure_of_face or any(hand.is_sure for hand in self._people.hands)
        if (moved or people[0].tracks) and not sure_of_something:
            self._look_for_close_up(people[0], picture, time)

        self._signer = choose_signer(people, self._signer, time)
        shown, hands = (self._signer, self._signer.hands) if self._signer else (people[0], {})
        poorly_seen = picture is not amplified or any(
            is_gloved(picture, hand.roi) or is_backlit(picture, hand.roi) for hand in hands.values()
        )
        return TrackedFrame(
            time, hands, shown.face, shown.sure_of_face, moved, shown.identity, prominence(shown), poorly_seen
        )

    def _consider(self, palm: Detection, picture: Picture, time: float) -> None:
        """Follow the palm's hand, if it is a new one. Where no face vouches for it, the full network must."""
        if any(hand.covers(palm) for hand in self._people.hands):
            return
        person = self._people.owner(RotatedRoi(palm.x, palm.y, palm.side))
        if not person or len(person.hands) == 2:
            return
        hand = person.locate(picture, around_palm(palm))
        if not hand or hand.presence < CONFIG.new_presence or any(map(hand.is_same, self._people.hands)):
            return
        if person.sure_of_face or full_network_agrees(self._graphs, picture, hand, person.tone):
            person.add(hand, picture, time)

    def _look_for_close_up(self, person: Person, picture: Picture, time: float) -> None:
        if time - self._close_up_time >= CONFIG.wide_search_interval_s:
            self._close_up_time = time
            for hand in find_close_up(self._graphs, picture):
                person.add_close_up(hand, picture, time)
