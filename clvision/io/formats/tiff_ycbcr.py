"""YCbCr in TIFF: its coding, and through libtiff the layouts that tifffile does not decode."""

from __future__ import annotations

import contextlib
import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import tifffile

from clvision.core.lazy import NDArray, np
from clvision.core.sizes import ceil_div
from clvision.io.formats import colours
from clvision.io.storage.source import CUT_SHORT, check_memory

_YCBCR, _UNCOMPRESSED, _OLD_JPEG, _JPEG = 6, 1, 6, (7, 33003, 33005, 33007, 34712, 34892)
_ORIENTATION, _WEIGHTS, _SUBSAMPLING, _LEVELS = 274, 529, 530, 532


def _numbers(page: Any, tag: int, count: int) -> list[float] | None:
    """They should be fractions, but some programs write integers."""
    values = np.ravel(page.tags.valueof(tag, ())).tolist()
    if len(values) == 2 * count and all(values[1::2]):
        return [above / below for above, below in zip(values[::2], values[1::2], strict=True)]
    return values if len(values) == count else None


def coding(page: Any) -> tuple[Sequence[float], Sequence[float] | None]:
    """The weights and the levels for `colours.from_ycbcr`. Nonsense gives the defaults."""
    weights, levels = _numbers(page, _WEIGHTS, 3), _numbers(page, _LEVELS, 6)
    if levels and any(zero == full for zero, full in zip(levels[::2], levels[1::2], strict=True)):
        levels = None
    return weights if weights and weights[1] else colours.BT601_WEIGHTS, levels


def needs_libtiff(page: Any, fetch: Callable[[int, int], NDArray]) -> bool:
    if page.compression == _OLD_JPEG:
        is_one_file = len(page.dataoffsets) == 1 and page.databytecounts[0] > 2
        return not (is_one_file and fetch(page.dataoffsets[0], 2).tobytes() == b"\xff\xd8")
    if page.photometric != _YCBCR or page.compression in _JPEG:
        return False
    if _SUBSAMPLING in page.tags:
        return tuple(page.tags.valueof(_SUBSAMPLING)) != (1, 1)
    # The default is 2 by 2, but some programs leave the tag out of a file that has every sample.
    return bool(page.compression != _UNCOMPRESSED or sum(page.databytecounts) < page.nbytes)


def _check_strips(page: Any, file: NDArray) -> None:
    """libtiff paints what a strip or a tile lacks, and does not tell."""
    across, down = page.tags.valueof(_SUBSAMPLING, (2, 2))
    if not (across and down) or page.planarconfig != 1:
        raise ValueError("its kind of subsampling is not supported")
    decompress = tifffile.TIFF.DECOMPRESSORS[page.compression]
    blocks = ceil_div(page.tilewidth or page.imagewidth, across)
    strips = zip(page.dataoffsets, page.databytecounts, strict=True)
    for index, (start, size) in enumerate(strips):
        rows = page.tilelength or min(
            page.rowsperstrip, page.imagelength - index * page.rowsperstrip
        )
        needed = max(blocks * ceil_div(rows, down) * (across * down + 2), 0)
        room = 3 * blocks * across * (page.tilelength or page.rowsperstrip) + needed
        if len(decompress(file[start : start + size].tobytes(), out=room)) < needed:
            raise ValueError("a part of it is cut short")


@contextlib.contextmanager
def _refusing_damaged_jpeg() -> Iterator[None]:
    """Here too libtiff carries on, but it logs libjpeg's complaint."""
    logger, thread, complaints = logging.getLogger("imagecodecs"), threading.get_ident(), []

    def is_for_others(record: logging.LogRecord) -> bool:
        if record.thread == thread and "remature end" in record.getMessage():
            complaints.append(record)
        return record.thread != thread

    logger.addFilter(is_for_others)
    try:
        yield
    finally:
        logger.removeFilter(is_for_others)
    if complaints:
        raise ValueError("a part of it is cut short")


def by_libtiff(page: Any, file: NDArray) -> NDArray:
    import imagecodecs

    if page.bitspersample != 8:
        raise ValueError("subsampled YCbCr is supported only in 8 bits")
    check_memory(8 * page.imagewidth * page.imagelength)
    if page.compression != _OLD_JPEG:
        _check_strips(page, file)
    try:
        with _refusing_damaged_jpeg():
            rgba = imagecodecs.tiff_decode(file, index=page.index, asrgb=True, verbose=True)
    except imagecodecs.TiffError as error:
        raise ValueError(str(error) or CUT_SHORT) from None
    # libtiff mirrors as the orientation says, though it does not transpose. That is undone.
    turn = page.tags.valueof(_ORIENTATION, 1)
    rgba = rgba[:: -1 if turn in (3, 4, 7, 8) else 1, :: -1 if turn in (2, 3, 6, 7) else 1]
    return np.ascontiguousarray(rgba[..., : page.samplesperpixel])
