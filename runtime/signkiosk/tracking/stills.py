"""Find the nearest person's hands in one picture, looking harder only when the first look fails."""

from collections.abc import Iterator

from signkiosk.arrays import Array, Picture
from signkiosk.sessions import Graphs
from signkiosk.tracking.colour import evened, in_colour, is_gloved, palm_colour, recoloured
from signkiosk.tracking.config import CONFIG
from signkiosk.tracking.detector import Detection, detect
from signkiosk.tracking.faces import assignment_cost, find_faces
from signkiosk.tracking.landmarks import FULL, SMALL, Hand, Suffices, around_palm, locate, refine_landmarks
from signkiosk.tracking.roi import RotatedRoi

_FIRST_LOOK = 128  # pixels along the longer side
_CLEAR_PALM = 0.5
_PALMS_A_LOOK = 3
_PALM_IN_ROI = 0.42
_ALWAYS_APART_RATIO = 0.5  # a hand this much smaller than another is somebody else's, wherever it is
_APART_ROIS = 1.5
_PART_RATIO = 0.8
_DARK_PALM = 100  # of 255, in red
_HEAD_AND_NECK = 1.4  # mean sides of the face and the region


def find_hands(graphs: Graphs, picture: Picture, suffices: Suffices | None = None) -> list[Hand]:
    """Up to two hands, the largest first."""
    picture = in_colour(picture)
    hands: list[Hand] = []
    for shown, palms in _looks(graphs, picture):
        for palm in palms[:_PALMS_A_LOOK]:
            roi, sure = around_palm(palm), [hand for hand in hands if hand.is_sure]
            if roi.side >= CONFIG.smallest_hand_px and len(sure) < 2 and not any(hand.covers(palm) for hand in sure):
                hand = refine_landmarks(graphs, shown, roi, suffices=suffices)
                if hand.is_sure or (palm.score > _CLEAR_PALM and hand.presence > CONFIG.new_presence):
                    hands.append(hand)
        if any(hand.is_sure for hand in hands):
            break
    else:
        hands += find_close_up(graphs, picture)
    hands = _distinct([hand for hand in hands if hand.roi.side >= CONFIG.smallest_hand_px])
    hands = [
        hand for hand in hands if hand.presence > CONFIG.certain_presence or not _is_near_a_face(graphs, picture, hand)
    ]
    return hands[:1] if len(hands) == 2 and _belong_to_two_people(graphs, picture, *hands) else hands


def find_close_up(graphs: Graphs, picture: Picture) -> list[Hand]:
    """The hand that fills the picture, so that its palm has no outline, if there is one."""
    height, width = picture.shape[:2]
    whole = RotatedRoi(width / 2, height / 2, 1.3 * max(width, height))
    hand = refine_landmarks(graphs.without(SMALL), picture, whole)
    return [hand] if hand.is_sure else []


def find_again(graphs: Graphs, picture: Picture, known: Hand, tone: Array | None = None) -> Hand:
    """From its palm, if that shows. A region that follows a hand can close round a fist and lose a raised finger."""
    scale, box = 128 / (2.2 * known.roi.side), known.roi.box(1.1, picture)
    palms = detect(graphs, "palm", picture, scale, CONFIG.doubtful_palm_score, within=box, tone=tone)
    roi = next((around_palm(palm) for palm in palms if known.covers(palm)), known.roi)
    return refine_landmarks(graphs, picture, roi, tone)


def is_hard_to_see(picture: Picture, hand: Hand) -> bool:
    """Whether it is doubtful, gloved, dark or in grey. Landmarks are then often wrong, however sure the network is."""
    if hand.presence < CONFIG.certain_presence or is_gloved(picture, hand.roi):
        return True
    _, _, red = palm_colour(picture, hand.roi)
    return red < _DARK_PALM or in_colour(picture) is not picture


def in_a_mirror(graphs: Graphs, picture: Picture, hand: Hand) -> Hand:
    """The full network's reading of a hand that was found, from its mirror image in the tint of skin."""
    return locate(graphs, FULL, in_colour(picture), hand.roi, mirrored=True, recolour=is_gloved(picture, hand.roi))


def _looks(graphs: Graphs, picture: Picture) -> Iterator[tuple[Picture, list[Detection]]]:
    """The picture as each look shows it, and the palms in it."""
    longest = max(picture.shape[:2])

    def palms(shown: Picture, length: int, margin: int = 0) -> list[Detection]:
        return detect(graphs, "palm", shown, length / longest, CONFIG.doubtful_palm_score, margin=margin)

    yield picture, palms(picture, _FIRST_LOOK)
    yield picture, palms(picture, 96, margin=32)  # a hand that fills the picture
    yield picture, palms(picture, 416 if longest > 400 else 224)  # a small hand
    yield (even := evened(picture)), palms(even, 128, margin=16)
    yield (lifted := evened(picture, lift=0.55)), palms(lifted, 256)  # dark skin, or a hand against the light
    yield (skin := recoloured(picture)), palms(skin, 192)  # a glove
    if longest > 1200:
        yield picture, palms(picture, 832)


def _distinct(hands: list[Hand]) -> list[Hand]:
    """The two surest, largest first, without second finds of one hand or curled fingers taken for a small hand."""
    kept: list[Hand] = []
    for hand in sorted(hands, key=lambda hand: -hand.presence):
        if not any(hand.is_part_of(other, _PART_RATIO) for other in hands) and not any(map(hand.is_same, kept)):
            kept.append(hand)
    return sorted(kept[:2], key=lambda hand: -hand.roi.side)


def _is_near_a_face(graphs: Graphs, picture: Picture, hand: Hand) -> bool:
    """Whether it lies where an ear, a neck or a collar could pass for a hand."""
    return any(face.is_sure and face.roi.distance(hand.roi) < _HEAD_AND_NECK for face in find_faces(graphs, picture))


def _belong_to_two_people(graphs: Graphs, picture: Picture, larger: Hand, smaller: Hand) -> bool:
    """Whether the smaller hand belongs to somebody further off."""
    ratio = smaller.roi.side / larger.roi.side
    if ratio < _ALWAYS_APART_RATIO:
        return True
    if larger.roi.distance(smaller.roi) < _APART_ROIS:
        return False
    faces = [face.roi for face in find_faces(graphs, picture) if face.is_sure]
    palms = [hand.roi._replace(side=_PALM_IN_ROI * hand.roi.side) for hand in (larger, smaller)]
    costs = [[assignment_cost(palm, face) for face in faces] for palm in palms]
    if len(faces) > 1 and costs[0].index(min(costs[0])) != costs[1].index(min(costs[1])):
        return True
    # A signer's own idle hand can lie nearer to the camera, but then it is the one that fits the face less well.
    return ratio < CONFIG.as_near_ratio and min(costs[0], default=0) <= min(costs[1], default=0)
