"""What a folder's name says about its content: a split, a signer, a sign, or only that it holds files."""

import re
from collections.abc import Iterable

from signkiosk.datasets.samples import PART_NAMES, Part

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_JOINED_ENDING = re.compile(r"(?<=.)(dataset|data|set|images)$")
_SIGNER = re.compile(r"(signer|subject|person|participant|user|volunteer)([\W_]+\w+|[\W_]*\d+)", re.I)
_SIGNER_CODE = re.compile(r"[spu][\W_]?\d+", re.I)
_NUMBERED = re.compile(r"(?!class|gesture|sign|label|digit|number|word)\D+\d+|0\d+", re.I)
_STORAGE_WORDS = frozenset(
    "annotations augmented batch clips data dataset export fold frames images img imgs original part photos pictures "  # noqa: SIM905
    "processed raw samples session videos".split()
)
_COMMON_SIGNS = frozenset(
    "bad book bye drink eat family father fist food friend good goodbye hello help home house iloveyou love more "  # noqa: SIM905
    "mother no nothing ok palm peace please school sorry space stop thanks thankyou water what where who yes".split()
)


def part_named(name: str) -> Part | None:
    """The split that a name such as `asl_alphabet_train`, `TrainData` or `val2017` stands for."""
    parts = {PART_NAMES.get(_JOINED_ENDING.sub("", word)) for word in _words(name)} - {None}
    return parts.pop() if len(parts) == 1 else None


def part_of(folders: Iterable[str]) -> Part | None:
    """The split that the innermost of these nested folders to name one stands for."""
    return next(filter(None, map(part_named, reversed(list(folders)))), None)


def is_storage(name: str) -> bool:
    """Whether it is named for a split or for the kind of its files, as `train` and `JPEGImages` are."""
    return part_named(name) is not None or not _STORAGE_WORDS.isdisjoint(_words(name))


def is_signer(name: str) -> bool:
    """Whether it reads like `signer_ann` or `User 3`."""
    return bool(_SIGNER.fullmatch(name))


def are_signers(names: set[str]) -> bool:
    """Beside another level of folders, codes such as `p01` are signers too. Alone they may be classes."""
    return all(is_signer(name) or _SIGNER_CODE.fullmatch(name) for name in names)


def is_numbered(name: str) -> bool:
    """Whether it reads like `take2` or `007`, which count recordings."""
    return bool(_NUMBERED.fullmatch(name))


def sign_likeness(names: set[str]) -> tuple[int, int]:
    """How many of the names are common signs, and how many are letters. More of the first counts for more."""
    keys = {"".join(filter(str.isalnum, name)).casefold() for name in names}
    letters = {key for key in keys if len(key) == 1 and key.isalpha()}
    are_hands = letters <= {"l", "r"}
    return len(keys & _COMMON_SIGNS), 0 if are_hands or 2 * len(letters) < len(keys) else len(letters)


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
