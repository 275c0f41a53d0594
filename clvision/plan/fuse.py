"""Orders a graph's work into stages, joining neighbouring per-pixel operations into one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clvision.plan.graph import Operation, Role

# OpenCL promises only 1024 bytes of kernel arguments, of which a view takes up to 128.
_MAX_INPUTS = 5
_MAX_OPS = 12


class Stage(NamedTuple):
    """Work that leaves one value in memory. It holds for images of any size."""

    result: int
    role: Role
    members: tuple[int, ...]
    """The operations that it runs, inputs before their users. The last is `result`."""
    images: tuple[int, ...]
    """Its inputs."""


def stages(operations: Sequence[Operation], fuses: bool = True) -> tuple[Stage, ...]:
    """A per-pixel operation joins a stage if that holds all its users, and is not yet too large.

    What no output needs is left out, and so are tables that are there from the start.
    """
    groups: dict[int, list[int]] = {}
    users: dict[int, set[int]] = {}
    for number in reversed(range(len(operations))):
        operation = operations[number]
        is_unused = number not in users and operation.role is not Role.OUTPUT
        if is_unused or operation.role is Role.TABLE:
            continue
        owners = users.get(number, set())
        owner = next(iter(owners), number)
        joins = (
            fuses
            and len(owners) == 1
            and operation.role is operations[owner].role is Role.PIXEL
            and len(groups[owner]) < _MAX_OPS
            and len(_inputs(operations, [number, *groups[owner]])) <= _MAX_INPUTS
        )
        if not joins:
            owner = number
        groups.setdefault(owner, []).insert(0, number)
        for source in (*operation.images, *operation.data):
            users.setdefault(source, set()).add(owner)
    ordered = [
        Stage(number, operations[number].role, tuple(members), _inputs(operations, members))
        for number, members in reversed(groups.items())
    ]
    return _with_late_reads(ordered)


def _inputs(operations: Sequence[Operation], members: list[int]) -> tuple[int, ...]:
    if operations[members[0]].role is not Role.PIXEL:
        return operations[members[0]].images
    images = (image for member in members for image in operations[member].images)
    return tuple(dict.fromkeys(image for image in images if image not in members))


def _with_late_reads(ordered: list[Stage]) -> tuple[Stage, ...]:
    """Each source is read just before its first use, so that it takes no memory until then."""
    reads = {stage.result: stage for stage in ordered if stage.role is Role.READ}
    result = []
    for stage in ordered:
        if stage.role is not Role.READ:
            result += [reads.pop(image) for image in stage.images if image in reads]
            result.append(stage)
    return tuple(result)
