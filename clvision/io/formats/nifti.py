"""NIfTI-1 and NIfTI-2, plain or gzipped, through nibabel."""

from __future__ import annotations

import gzip
import io
import math
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import nibabel

from clvision.core import units
from clvision.core.axes import Stack, StackAxis
from clvision.core.description import Grid, Scale, Tags
from clvision.core.image import U8, Spec
from clvision.core.lazy import NDArray, np
from clvision.core.samples import loaded_type, supported
from clvision.io.formats.choosing import chosen_series
from clvision.io.formats.rescale import rescaled_type
from clvision.io.options import ReadOptions
from clvision.io.storage.source import Source, Stored, decoded_once

_MOST_AXES = 5


def read(source: Source, options: ReadOptions) -> Iterator[Stored]:
    chosen_series(1, options)
    is_packed = source.peek(2) == b"\x1f\x8b"
    file: Any = io.BytesIO(source.rest()) if source.size is None else source.file
    file.seek(0)
    file = gzip.GzipFile(fileobj=file) if is_packed else file
    is_second = re.match(rb"....n\+2", file.read(8), re.DOTALL)
    file.seek(0)
    kind = nibabel.Nifti2Image if is_second else nibabel.Nifti1Image
    image = kind.from_file_map(kind.make_file_map({"image": file}), mmap=False)
    data, dtype = image.dataobj, image.dataobj.dtype
    if len(data.shape) < 2 or math.prod(data.shape[_MOST_AXES:]) > 1 or min(data.shape) < 1:
        raise ValueError(f"its shape is {data.shape}, which is more or less than x, y, z, t and c")
    if not is_packed:
        source.require(data.offset + math.prod(data.shape) * dtype.itemsize)
    spec = _described(image)
    assert spec.stack
    last = spec.stack.count - 1

    def plane(number: int) -> NDArray:
        with source.lock:
            place = np.unravel_index(number, data.shape[2:], order="F") if last else ()
            values = np.asarray(data[(slice(None), slice(None), *map(int, place))])
            if number == last:
                file.read()  # gzip's checksum comes at the end
        values = np.ascontiguousarray(values.reshape(data.shape[:2]).T)
        if dtype.names:
            return values.view("uint8")
        is_rescaled = (data.slope, data.inter) != (1, 0)
        return values.astype(spec.type.dtype) if is_rescaled else supported(values, options.notice)

    for number in range(last + 1):
        placed = spec._replace(stack=spec.stack.at(number))
        yield Stored(decoded_once(placed, partial(plane, number), repeatable=True))


def _described(image: Any) -> Spec:
    data, header = image.dataobj, image.header
    lengths = (*data.shape, 1, 1, 1)
    space, time = ("" if u == "unknown" else units.symbol(u) for u in header.get_xyzt_units())
    # The shortest decimals that the header's floats stand for.
    spacings = [float(str(spacing)) for spacing in header.get_zooms()]
    scales: list[Scale | None] = [None] * 4
    for axis, (spacing, unit) in enumerate(zip(spacings, (*[space] * 3, time), strict=False)):
        if 0 < spacing < math.inf:
            scales[axis] = Scale(spacing, unit)
    x, y, z, t = scales
    axes = StackAxis("z", lengths[2], z), StackAxis("t", lengths[3], t), StackAxis("c", lengths[4])
    channels, pixel_type = len(data.dtype.names or "v"), U8
    if not data.dtype.names:
        try:
            stored = loaded_type(data.dtype)
        except ValueError as error:
            raise ValueError(f"it {error}") from None
        limits = stored.lowest, stored.highest
        pixel_type = rescaled_type(stored, limits, [(data.slope, data.inter)])
    is_placed = header["sform_code"] or header["qform_code"]
    return Spec(
        lengths[0],
        lengths[1],
        channels,
        pixel_type,
        alpha=channels == 4,
        grid=Grid((x, y) if x and y else None),
        stack=Stack("ome", axes),
        tags=Tags(left_out=("its place and orientation in the scanner",) if is_placed else ()),
    )
