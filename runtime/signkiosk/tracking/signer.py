"""Which of the people in view is signing."""

from collections.abc import Sequence

from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.person import Person


def choose_signer(people: Sequence[Person], signer: Person | None, time: float) -> Person | None:
    """The one whose hands move, given the `signer` so far. `people` are nearest first.

    Until somebody moves, it is the nearest person if the others are clearly further off, and else nobody.
    """
    people = [person for person in people if _is_real(person, time)] or people
    signer = signer if signer in people else None
    moving = [person for person in people if person.is_moving and may_sign(person, signer, time)]
    rival = max(moving, key=prominence, default=None)
    if rival and (signer is None or _takes_over(rival, signer)):
        return rival
    if signer is None and all(_is_further(other, people[0]) for other in people[1:]):
        return people[0]
    return signer


def may_sign(person: Person, signer: Person | None, time: float) -> bool:
    """A signer who pauses between signs does not lose the turn to somebody further off."""
    return signer is None or time - signer.signing_time > CONFIG.turn_s or not _is_further(person, signer)


def prominence(person: Person) -> float:
    """Motion, weighted by nearness. The weight is steep, as two small, far hands outdo one near hand in motion."""
    return person.motion * (person.face.side**4 if person.face else 1)


def _is_real(person: Person, time: float) -> bool:
    """A doubtful face with no hands may be a fold in a curtain."""
    return person.sure_of_face or bool(person.tracks) or time - person.signing_time < CONFIG.turn_s


def _takes_over(rival: Person, signer: Person) -> bool:
    more_prominent = prominence(rival) > CONFIG.takeover_ratio * prominence(signer)
    return not signer.is_moving or _is_further(signer, rival) or more_prominent


def _is_further(person: Person, than: Person) -> bool:
    return bool(person.face and than.face and person.face.side < CONFIG.as_near_ratio * than.face.side)
