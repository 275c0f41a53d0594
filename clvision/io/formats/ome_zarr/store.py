"""Lets the zarr library reach a Location, and reads the attributes of groups."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import Callable
from typing import Any, NamedTuple

from zarr.abc.store import OffsetByteRequest, RangeByteRequest, Store

from clvision.io.storage.location import Location

OWN_KEY = "clvision"
"""Of the attribute with what OME-Zarr has no word for."""


class LocationStore(Store):  # type: ignore[misc]
    """Nothing is listed or deleted: an array's keys are known, and outputs begin empty."""

    supports_writes = supports_deletes = True
    supports_listing = supports_partial_writes = False

    def __init__(self, location: Location) -> None:
        super().__init__(read_only=False)
        self.location = location
        self.check: Callable[[bytes], None] | None = None
        """Sees each file that is read whole."""

    def __eq__(self, other: object) -> bool:
        return self is other

    async def get(self, key: str, prototype: Any, byte_range: Any = None) -> Any:
        if byte_range is None:
            span: tuple[int, ...] = ()
        elif isinstance(byte_range, RangeByteRequest):
            span = byte_range.start, byte_range.end
        elif isinstance(byte_range, OffsetByteRequest):
            span = (byte_range.offset,)
        else:
            span = (-byte_range.suffix,)
        try:
            data = await asyncio.to_thread(self.location.child(key).read, *span)
        except FileNotFoundError:
            return None
        # zarr takes an empty file for a missing one.
        if not data or (len(span) == 2 and len(data) < span[1] - span[0]):
            raise ValueError("it is cut short")
        if self.check and not span:
            self.check(data)
        return prototype.buffer.from_bytes(data)

    async def set(self, key: str, value: Any) -> None:
        await asyncio.to_thread(self.location.child(key).write, value.to_bytes())

    async def delete(self, key: str) -> None:
        """Asked for each chunk that holds only the fill value."""

    def _unused(self, *arguments: Any) -> Any:
        raise NotImplementedError

    exists = get_partial_values = list = list_dir = list_prefix = _unused


def document(folder: Location, name: str) -> dict[str, Any] | None:
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        try:
            return dict(json.loads(folder.child(name).read()))
        except (ValueError, TypeError) as error:
            raise ValueError(f"a {name} in it is damaged ({error})") from None
    return None


class Group(NamedTuple):
    version: str
    ome: dict[str, Any]
    others: dict[str, Any]
    """The attributes beside OME's."""

    @classmethod
    def at(cls, folder: Location) -> Group | None:
        if (newer := document(folder, "zarr.json")) is not None:
            attributes = newer.get("attributes") or {}
            ome = attributes.pop("ome", {})
            return cls(str(ome.get("version", "0.5")), ome, attributes)
        if (older := document(folder, ".zattrs")) is not None:
            return cls("0.4", older, {OWN_KEY: older.pop(OWN_KEY)} if OWN_KEY in older else {})
        return None

    def write(self, folder: Location) -> None:
        documents: dict[str, Any]
        if self.version == "0.4":
            documents = {".zgroup": {"zarr_format": 2}, ".zattrs": self.ome | self.others}
        else:
            attributes = {"ome": {"version": self.version} | self.ome} | self.others
            group = {"zarr_format": 3, "node_type": "group", "attributes": attributes}
            documents = {"zarr.json": group}
        for name, content in documents.items():
            folder.child(name).write(json.dumps(content, indent=2, allow_nan=False).encode())


def inside(folder: Location, path: str) -> Location:
    """For a path that the metadata gives."""
    if not path or path.startswith("/") or ".." in path.replace("\\", "/").split("/"):
        raise ValueError(f"it refers to {path!r}, which is not inside it")
    return folder.child(path)
