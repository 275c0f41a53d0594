"""Orders a graph's work into stages, joining neighbouring per-pixel ops into one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from clvision.core.graph import Node
from clvision.core.kinds import PixelOp

# OpenCL promises only 1024 bytes of kernel arguments, of which a view takes up to 128.
_MOST_INPUTS = 5
_MOST_OPS = 12


class Stage(NamedTuple):
    """Work that leaves one image in memory."""

    members: tuple[Node, ...]
    """The nodes that it computes, inputs before their users. The last is its result."""
    inputs: tuple[Node, ...]

    @property
    def result(self) -> Node:
        return self.members[-1]

    def label(self) -> str:
        return " + ".join(node.op.name for node in self.members if node.op)


def pending(sinks: Sequence[Node]) -> list[Node]:
    """The ops that `sinks` still wait for, each after its inputs."""
    order: list[Node] = []
    seen: set[Node] = set()
    # No recursion: a chain may be thousands of steps long.
    stack = [(node, False) for node in reversed(sinks)]
    while stack:
        node, inputs_done = stack.pop()
        if inputs_done:
            order.append(node)
        elif node.op is not None and node not in seen:
            seen.add(node)
            stack.append((node, True))
            stack += [(source, False) for source in reversed(node.inputs)]
    return order


def stages(sinks: Sequence[Node], fuse: bool = True) -> list[Stage]:
    """A per-pixel op joins a stage if that stage holds all its users, and is not yet too large."""
    order = pending(sinks)
    groups: dict[Node, list[Node]] = {}
    users: dict[Node, set[Node]] = {}
    for node in reversed(order):
        owners = users.get(node, set())
        owner = next(iter(owners), node)
        joins = (
            fuse
            and len(owners) == 1
            and node not in sinks
            and isinstance(node.op, PixelOp)
            and isinstance(owner.op, PixelOp)
            and len(groups[owner]) < _MOST_OPS
            and len(_inputs([*groups[owner], node])) <= _MOST_INPUTS
        )
        if not joins:
            owner = node
        groups.setdefault(owner, []).insert(0, node)
        for source in node.inputs:
            users.setdefault(source, set()).add(owner)
    return [Stage(tuple(groups[node]), _inputs(groups[node])) for node in order if node in groups]


def _inputs(members: list[Node]) -> tuple[Node, ...]:
    if len(members) == 1 and not isinstance(members[0].op, PixelOp):
        return members[0].inputs
    sources = (source for member in members for source in member.inputs if source not in members)
    return tuple(dict.fromkeys(sources))
