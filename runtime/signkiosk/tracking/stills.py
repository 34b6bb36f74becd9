"""Find the hands in one picture, looking harder only when the first look fails."""

from collections.abc import Iterator

from signkiosk.arrays import Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking.colour import evened, in_colour
from signkiosk.tracking.detector import Detection, detect
from signkiosk.tracking.landmarks import Hand, around_palm, locate, locate_mirrored, roi_error
from signkiosk.tracking.roi import RotatedRoi

_PALM_THRESHOLD = 0.2  # low, as the landmark network has the last word
_PRESENT, _SURE = 0.6, 0.93
_TOLERANCES = (0.45, 0.8)  # of the roi_error after the first pass, and after the second
_AGREEMENT = 0.035  # of the gap between two looks
_SMALLEST = 40  # pixels across a hand's region; under that its fingers cannot be told apart
_BYSTANDER = 0.5  # a hand this much smaller than the largest is somebody else's


def find_hands(graphs: Graphs, picture: Picture) -> list[Hand]:
    """Up to two hands, the largest first."""
    picture = in_colour(picture)
    hands: list[Hand] = []
    for shown, palms in _looks(graphs, picture):
        for palm in palms[:3]:
            region, sure = around_palm(palm), [hand for hand in hands if hand.presence > _SURE]
            if region.side >= _SMALLEST and len(sure) < 2 and not any(hand.covers(palm) for hand in sure):
                hand = refine_landmarks(graphs, shown, region)
                if hand.presence > (_PRESENT if palm.score > 0.5 else _SURE):
                    hands.append(hand)
        if any(hand.presence > _SURE for hand in hands):
            break
    else:  # a hand so close that its palm has no outline
        height, width = picture.shape[:2]
        hand = refine_landmarks(graphs, picture, RotatedRoi(width / 2, height / 2, 1.3 * max(width, height)))
        if hand.presence > _SURE:
            hands.append(hand)
    return _distinct([hand for hand in hands if hand.roi.side >= _SMALLEST])


def find_again(graphs: Graphs, picture: Picture, known: Hand) -> Hand:
    """From its palm, if that shows. A region that follows a hand can close round a fist and lose a raised finger."""
    box = known.roi.box(1.1, picture)
    palms = detect(graphs, "palm", picture, 128 / (2.2 * known.roi.side), _PALM_THRESHOLD, within=box)
    region = next((around_palm(palm) for palm in palms if known.covers(palm)), known.roi)
    return refine_landmarks(graphs, picture, region)


def refine_landmarks(graphs: Graphs, picture: Picture, region: RotatedRoi) -> Hand:
    """Locate a hand, and again from its own landmarks while the region fits it badly.

    Every other look is in a mirror, and two sure looks that agree are averaged.
    """
    best = hand = locate(graphs, picture, region)
    for tolerance, look in zip(_TOLERANCES, (locate_mirrored, locate), strict=True):
        if hand.presence < 0.05 or (roi_error(region, hand) < tolerance and hand.presence > _SURE):
            break
        region = hand.roi
        again = look(graphs, picture, region)
        if again.presence < hand.presence - 0.1:
            break
        agree = hand.presence > _SURE and hand.gap(again) < _AGREEMENT and abs(hand.handedness - again.handedness) < 0.5
        best, hand = again.averaged(hand) if agree else again, again
    return best


def _looks(graphs: Graphs, picture: Picture) -> Iterator[tuple[Picture, list[Detection]]]:
    longest = max(picture.shape[:2])

    def look(shown: Picture, length: int, margin: int = 0) -> tuple[Picture, list[Detection]]:
        return shown, detect(graphs, "palm", shown, length / longest, _PALM_THRESHOLD, margin=margin)

    yield look(picture, 192)
    yield look(picture, 96, margin=32)  # a hand that fills the picture
    if longest > 400:  # a small hand
        yield look(picture, 416)
    yield look(evened(picture), 128, margin=16)
    yield look(evened(picture, lift=0.55), 256)  # dark skin, or a hand against the light
    if longest > 1200:
        yield look(picture, 832)


def _distinct(hands: list[Hand]) -> list[Hand]:
    """Without second records of one hand, curled fingers taken for a small hand, and far-off hands."""

    def is_part(hand: Hand, of: Hand) -> bool:
        return hand.roi.side < 0.8 * of.roi.side and hand.roi.distance(of.roi) < 0.33

    kept: list[Hand] = []
    for hand in sorted(hands, key=lambda hand: -hand.presence):
        whole = not any(is_part(hand, other) for other in hands if other.presence > min(hand.presence, _SURE))
        if whole and not any(hand.is_same(other) for other in kept):
            kept.append(hand)
    kept = sorted(kept[:2], key=lambda hand: -hand.roi.side)
    return [hand for hand in kept if hand.roi.side > _BYSTANDER * kept[0].roi.side]
