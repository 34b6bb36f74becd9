"""Every model is one extractor and one head. These are the extractors, by the name in the manifest."""

from signkiosk.extractors.backbone import Backbone
from signkiosk.extractors.base import ClipExtractor, PictureExtractor
from signkiosk.extractors.hand_crops import HandCrops
from signkiosk.extractors.handshape import Handshape
from signkiosk.extractors.letters import Letters
from signkiosk.extractors.motion import Motion
from signkiosk.extractors.pixels import Pixels
from signkiosk.extractors.signs import Signs
from signkiosk.manifest import ExtractorName

type ExtractorClass = type[PictureExtractor] | type[ClipExtractor]

EXTRACTORS: dict[ExtractorName, ExtractorClass] = {
    "pixels": Pixels,
    "backbone": Backbone,
    "handshape": Handshape,
    "letters": Letters,
    "motion": Motion,
    "signs": Signs,
    "hand_crops": HandCrops,
}
