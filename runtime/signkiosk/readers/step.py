"""What the kiosk asks for at one time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from signkiosk.errors import UsageError

MAX_ENTRIES = 10_000
MAX_ENTRY_CHARACTERS = 200
MAX_PROMPT_CHARACTERS = 500
MAX_LETTERS = 64
"""Of one word or number."""

type StepKind = Literal["free", "spelling", "digits", "signs"]


@dataclass(frozen=True)
class Step:
    """One question to the visitor. The default is free signing, which has no answer."""

    kind: StepKind = "free"
    prompt: str = ""
    entries: tuple[str, ...] = field(default=(), repr=False)
    """The list that a spelt word must be on, or empty for any text. It may be private: never show it."""
    digits: int = 0
    """The length of the number."""
    menu: tuple[str, ...] = ()
    """The signs to choose from, as the application wrote them."""

    @classmethod
    def of(
        cls,
        *,
        spelling: Iterable[str] | bool | None = None,
        digits: int | None = None,
        signs: Iterable[str] | None = None,
        prompt: str | None = None,
    ) -> Step:
        """From the arguments of `Stream.expect`. Raises `UsageError`."""
        prompt = "" if prompt is None else prompt
        if not _is_text(prompt, MAX_PROMPT_CHARACTERS):
            raise UsageError(f"prompt must be text of at most {MAX_PROMPT_CHARACTERS} characters")
        spelling = None if spelling is False else spelling
        if sum(asked is not None for asked in (spelling, digits, signs)) > 1:
            raise UsageError("a step expects only one of spelling, digits and signs")
        if spelling is not None:
            return cls("spelling", prompt, entries=() if spelling is True else checked_list("spelling", spelling))
        if digits is not None:
            if type(digits) is not int or not 1 <= digits <= MAX_LETTERS:
                raise UsageError(f"digits must be a whole number from 1 to {MAX_LETTERS}, not {digits!r}")
            return cls("digits", prompt, digits=digits)
        if signs is not None:
            return cls("signs", prompt, menu=checked_list("signs", signs))
        return cls("free", prompt)


def checked_list(name: str, entries: Iterable[str]) -> tuple[str, ...]:
    """Without blank and repeated entries. An error never quotes an entry, which may be somebody's name."""
    if isinstance(entries, str | bytes) or not isinstance(entries, Iterable):
        raise UsageError(f"{name} must be a list of strings, not {type(entries).__name__}")
    listed = list(islice(entries, 2 * MAX_ENTRIES + 1))  # a file may have a blank line after each
    for number, entry in enumerate(listed, 1):
        if not _is_text(entry, MAX_ENTRY_CHARACTERS):
            raise UsageError(f"entry {number} of {name} must be text of at most {MAX_ENTRY_CHARACTERS} characters")
    kept = tuple(dict.fromkeys(filter(None, (entry.strip() for entry in listed))))
    if len(kept) > MAX_ENTRIES or len(listed) > 2 * MAX_ENTRIES:
        raise UsageError(f"{name} is over the limit of {MAX_ENTRIES:,} entries")
    if not kept:
        raise UsageError(f"{name} is an empty list")
    return kept


def _is_text(value: object, longest: int) -> bool:
    return isinstance(value, str) and len(value) <= longest
