"""Finds the parts of a chain that go through the frames of another image than the input."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from clvision.core.kinds import SequenceOp
from clvision.run.steps import Chain, From, Link, Outside, Step, references


class Branch(NamedTuple):
    """`from darks.tif then project`: it runs once, and its result is then paired like a file."""

    source: Outside
    chain: Chain


def with_branches(links: Sequence[Link]) -> Iterator[Link | Branch]:
    at = 0
    while at < len(links):
        link, at = links[at], at + 1
        source = link.reference if isinstance(link, From) else None
        if isinstance(source, Outside) and (count := _steps_to_fold(links, at)):
            yield Branch(source, Chain(links[at : at + count]))
            at += count
        else:
            yield link


def _steps_to_fold(links: Sequence[Link], start: int) -> int:
    """How many steps lead to one frame of many. 0 if none does, or one needs a named image."""
    for index in range(start, len(links)):
        link = links[index]
        if not isinstance(link, Step) or any(isinstance(r, str) for r in references(link)):
            break
        if isinstance(link.op, SequenceOp) and link.op.folds:
            return index + 1 - start
    return 0
