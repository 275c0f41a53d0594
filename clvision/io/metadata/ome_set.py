"""The descriptions that make several OME-TIFF files one set.

Only at the end is it known which planes there are. So the first file is closed last, with the whole
description, and each of the others only points to it.
"""

from __future__ import annotations

import uuid
from collections.abc import Sequence

from clvision.core.image import Spec
from clvision.io.metadata import ome


class OmeSet:
    def __init__(self, first_name: str) -> None:
        self._first_name, self._first_id = first_name, uuid.uuid4().urn
        self._pages: list[Spec] = []
        self._places: list[ome.Place] = []

    def description(self, name: str, pages: Sequence[Spec]) -> str:
        """For a file that is being closed. The ids are random, so files of two runs never mix."""
        if not name.isprintable():
            raise ValueError("a set lists its files' names in XML, which cannot hold this one")
        is_first = name == self._first_name
        own_id = self._first_id if is_first else uuid.uuid4().urn
        places = [ome.Place(name, own_id, page) for page in range(len(pages))]
        if is_first:
            return ome.description([*pages, *self._pages], [*places, *self._places])
        self._pages += pages
        self._places += places
        return ome.pointer(own_id, self._first_name, self._first_id)
