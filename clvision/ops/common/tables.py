"""Tables that stay on the device, since the frames and files of a run tend to share one size."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from clvision.core.launch import Run
from clvision.core.lazy import np
from clvision.core.view import Array

Tables = TypeVar("Tables")
# A folder of pictures of mixed sizes needs hundreds of small ones.
_MAX_TABLES, _MAX_BYTES = 2048, 16 << 20


class _Kept:
    def __init__(self) -> None:
        self.tables: dict[Hashable, Any] = {}
        """The oldest first."""
        self.bytes = 0


_kept: WeakKeyDictionary[Run, _Kept] = WeakKeyDictionary()


def on_device(run: Run, upload: Callable[..., Tables], *args: Hashable) -> Tables:
    """What `upload(run, *args)` gives, from an earlier call if there was one.

    It must launch no kernel, as files that share launches may not run in the order of their calls.
    """
    kept, key = _kept.get(run) or _kept.setdefault(run, _Kept()), (upload, args)
    tables: Tables | None = kept.tables.get(key)
    if tables is None:
        tables = upload(run, *args)
        while len(kept.tables) > 4 and (len(kept.tables) >= _MAX_TABLES or kept.bytes > _MAX_BYTES):
            kept.bytes -= _bytes(kept.tables.pop(next(iter(kept.tables))))
        kept.bytes += _bytes(tables) - _bytes(kept.tables.get(key))
        kept.tables[key] = tables
    return tables


def _bytes(tables: object) -> int:
    if isinstance(tables, Array):
        return tables.length * np.dtype(tables.dtype).itemsize
    return sum(map(_bytes, tables)) if isinstance(tables, tuple) else 0
