"""Input that would give a wrong answer stops the run, with every cause in a sentence."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import NamedTuple


class Refusal(Exception):
    def __init__(self, *problems: str) -> None:
        super().__init__(*dict.fromkeys(problems))


class Caution(NamedTuple):
    """A warning, for `uplift_checks`."""

    check: str
    subject: str
    detail: str


def refuse_any(problems: list[str]) -> None:
    if problems:
        raise Refusal(*problems)


def nearest(name: str, candidates: Iterable[str]) -> str:
    """For "Did you mean ...?"."""
    by_lower_case = {candidate.lower(): candidate for candidate in candidates}
    matches = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0)
    return by_lower_case[matches[0]] if matches else ""
