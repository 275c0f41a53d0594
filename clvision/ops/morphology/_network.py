"""Writes the minima and maxima that give a small window's median at several places at once.

Neighbouring windows overlap (Adams, "Fast median filters using separable sorting networks"). What
a group of them has in common is sorted once, and whatever is too low or too high to be a median
is dropped. The group is then halved, and each half merges in what it has in common besides. Equal
expressions are one expression, and those that no median needs are never written.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

from clvision import kernels
from clvision.core.launch import Source
from clvision.ops.common.window import Window

Place = tuple[int, int]
"""(y, x)."""
Sorted = tuple[int, ...]
"""Expressions, by number, whose values rise."""


class Network:
    def __init__(self, offsets: Sequence[Place], name: Callable[[Place], str]) -> None:
        self._offsets, self._name = offsets, name
        self._numbers: dict[tuple[str, Sorted], int] = {}
        self._sorted: dict[frozenset[Place], Sorted] = {}
        self.medians: dict[Place, int] = {}

    def add(self, places: Sequence[Place]) -> None:
        self._narrow(places, frozenset(), (), 0)

    def lines(self) -> list[str]:
        """Declarations of v0, v1..., each after those that it uses."""
        needed, lines = set(self.medians.values()), []
        for (text, operands), number in reversed(self._numbers.items()):
            if number in needed:
                needed.update(operands)
                lines.append(f"const Key v{number} = {text.format(*operands)};")
        return lines[::-1]

    def _narrow(
        self, places: Sequence[Place], seen: frozenset[Place], candidates: Sorted, dropped: int
    ) -> None:
        """`candidates` are `seen` in order, less the lowest `dropped` and some of the highest."""
        windows = (frozenset((y + dy, x + dx) for dy, dx in self._offsets) for y, x in places)
        common = frozenset.intersection(*windows)
        merged = self._merge(candidates, self._sort(common - seen))
        rank = len(self._offsets) // 2 - dropped
        too_low = max(rank - (len(self._offsets) - len(common)), 0)
        candidates = merged[too_low : rank + 1]
        if len(places) == 1:
            self.medians[places[0]] = candidates[0]
            return
        rows, columns = ({place[axis] for place in places} for axis in (0, 1))
        for half in _halves(places, axis=int(len(columns) > len(rows))):
            self._narrow(half, common, candidates, dropped + too_low)

    def _sort(self, places: frozenset[Place]) -> Sorted:
        if len(places) < 2:
            return tuple(self._expression(self._name(place)) for place in places)
        if places not in self._sorted:
            one_row = len({y for y, _ in places}) == 1
            first, second = _halves(sorted(places), axis=int(one_row))
            self._sorted[places] = self._merge(
                self._sort(frozenset(first)), self._sort(frozenset(second))
            )
        return self._sorted[places]

    def _merge(self, a: Sorted, b: Sorted) -> Sorted:
        """Batcher's odd-even merge."""
        if not a or not b:
            return a + b
        if len(a) == len(b) == 1:
            return self._ordered(a[0], b[0])
        evens, odds = self._merge(a[::2], b[::2]), self._merge(a[1::2], b[1::2])
        pairs = min(len(evens) - 1, len(odds))
        middle = (n for k in range(pairs) for n in self._ordered(odds[k], evens[k + 1]))
        return (evens[0], *middle, *odds[pairs:], *evens[pairs + 1 :])

    def _ordered(self, a: int, b: int) -> Sorted:
        operands = min(a, b), max(a, b)
        return tuple(self._expression(f"{f}(v{{}}, v{{}})", operands) for f in ("LOWER", "HIGHER"))

    def _expression(self, text: str, operands: Sorted = ()) -> int:
        return self._numbers.setdefault((text, operands), len(self._numbers))


def _halves(places: Sequence[Place], axis: int) -> tuple[list[Place], list[Place]]:
    """Cut at the roundest coordinate, so that overlapping sets fall into the same pieces."""
    low, high = min(place[axis] for place in places), max(place[axis] for place in places)
    step = 1 << (low ^ high).bit_length() - 1
    cut = high - high % step
    return [p for p in places if p[axis] < cut], [p for p in places if p[axis] >= cut]


@lru_cache(maxsize=32)
def network_source(window: Window, rows: int, channels: int, lanes: int | None) -> Source:
    """The stencil for `rows` rows. With `lanes`, it works on single lanes, which then share too."""
    top, _, _, left = window.reach
    offsets = [(y + top, x + left) for x, y in window.offsets()]
    body = []
    for channel in range(channels if lanes else 1):
        own = range(channel, lanes, channels) if lanes else range(1)

        def tap(place: Place, own: range = own) -> str:
            y, x = place
            within = min(x, len(own) - 1)
            return f"rows[{y}].taps[{x - within}]" + _lane(own[within], lanes)

        network = Network(offsets, tap)
        network.add([(y, x) for y in range(rows) for x in range(len(own))])
        results = network.medians.items()
        stores = (f"medians[{y}]{_lane(own[x], lanes)} = v{n};" for (y, x), n in results)
        body += ["{", *network.lines(), *stores, "}"]
    return _filled_in("morphology/median_network.cl", body)


@lru_cache(maxsize=32)
def volume_network_source(voxels: tuple[tuple[int, ...], ...], rows: int) -> Source:
    """For a window of these (z, y, x). Each z and x is a column of a flat window."""
    columns = sorted({(z, x) for z, _, x in voxels})

    def tap(place: Place) -> str:
        z, x = columns[place[1]]
        return f"TAP({x}, {place[0]}, {z})"

    network = Network([(y, columns.index((z, x))) for z, y, x in voxels], tap)
    network.add([(y, 0) for y in range(rows)])
    stores = (f"medians[{y}] = v{n};" for (y, _), n in network.medians.items())
    return _filled_in("morphology/median_volume_network.cl", [*network.lines(), *stores])


def _filled_in(file: str, lines: Sequence[str]) -> Source:
    template = kernels.load(file)
    return Source(template.name, template.text.replace("NETWORK;", " ".join(lines)))


def _lane(lane: int, lanes: int | None) -> str:
    return f".s{lane:x}" if lanes else ""
