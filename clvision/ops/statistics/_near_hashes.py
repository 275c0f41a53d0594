"""Finds the first of many hashes that is near a new one, by multi-index hashing.

Two hashes that differ in at most d bits differ in at most d // 3 in one of their thirds. So only
those need comparing of which a third is that near, and a table for each third lists them.
"""

from __future__ import annotations

import math
from functools import cached_property
from itertools import combinations

from clvision.core.lazy import NDArray, np

_PARTS, _PART_BITS = 3, 21
_KEYS = 1 << _PART_BITS
# The newest hashes are compared one by one, until so many are worth making the tables anew.
_MAX_UNLISTED = 1 << 14
# A look into a table takes about as long as comparing so many hashes in a row.
_LOOKUP_COST = 100


class NearHashes:
    def __init__(self, within: int) -> None:
        self._within, self._radius = within, within // _PARTS
        self._looks = _PARTS * sum(math.comb(_PART_BITS, n) for n in range(self._radius + 1))
        self._hashes = np.zeros(64, "uint64")
        self._count = self._listed = 0

    def add(self, bits: int) -> int:
        """The number of the first hash that is near, which may be this one."""
        if self._count == len(self._hashes):
            self._hashes = np.resize(self._hashes, 2 * self._count)
        self._hashes[self._count] = bits
        self._count += 1
        is_worth_listing = self._count > self._looks * _LOOKUP_COST
        if is_worth_listing and self._count - self._listed > _MAX_UNLISTED:
            self._make_tables()
        start = self._listed
        if start:
            numbers = self._candidates()
            if numbers is None:
                start = 0
            elif len(near := numbers[self._are_near(self._hashes[numbers])]):
                return int(near.min())
        return self._first_from(start)

    def _are_near(self, hashes: NDArray) -> NDArray:
        return np.asarray(np.bitwise_count(hashes ^ self._hashes[self._count - 1]) <= self._within)

    def _first_from(self, start: int) -> int:
        """In pieces, since with many bits allowed a near one comes early."""
        while True:
            are_near = self._are_near(
                self._hashes[start : min(start + 2 * _MAX_UNLISTED, self._count)]
            )
            if are_near[first := int(are_near.argmax())]:
                return start + first
            start += len(are_near)

    def _make_tables(self) -> None:
        """The hashes' numbers in the order of their keys, and where each key's begin."""
        self._listed = self._count
        keys = _keys(self._hashes[: self._count]).ravel()
        self._numbers = (keys.argsort() % self._count).astype("int32")
        self._starts = np.zeros(_PARTS * _KEYS + 1, "int32")
        present, counts = np.unique(keys, return_counts=True)
        self._starts[present + 1] = counts
        self._starts.cumsum(out=self._starts)

    def _candidates(self) -> NDArray | None:
        """For the newest hash. None if so many are alike that it is quicker to compare them all."""
        keys = (_keys(self._hashes[self._count - 1 : self._count]) ^ self._flips).ravel()
        starts, ends = self._starts[keys], self._starts[keys + 1]
        counts = ends - starts
        totals = counts.cumsum()
        if totals[-1] * _LOOKUP_COST > self._listed:
            return None
        return np.asarray(self._numbers[np.repeat(ends - totals, counts) + np.arange(totals[-1])])

    @cached_property
    def _flips(self) -> NDArray:
        bits = [1 << n for n in range(_PART_BITS)]
        chosen = (each for n in range(self._radius + 1) for each in combinations(bits, n))
        return np.array([sum(each) for each in chosen])


def _keys(hashes: NDArray) -> NDArray:
    """A row for each third, with the third's number above its bits."""
    parts = np.arange(_PARTS)[:, None]
    return np.asarray(hashes.view("int64") >> parts * _PART_BITS & _KEYS - 1 | parts * _KEYS)
