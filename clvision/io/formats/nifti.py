"""NIfTI-1 and NIfTI-2, plain or gzipped, through nibabel."""

from __future__ import annotations

import gzip
import io
import math
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import nibabel

from clvision.core import units
from clvision.core.axes import Stack, StackAxis
from clvision.core.description import Grid, Scale, Tags
from clvision.core.image import U8, Spec
from clvision.core.lazy import NDArray, np
from clvision.io.formats.reader import (
    Stored,
    chosen_series,
    decoded_once,
    loaded_samples,
    loaded_type,
    rescaled_type,
)
from clvision.io.options import ReadOptions
from clvision.io.storage.source import Source

_MAX_AXES = 5
# An sform is made of rounded decimals.
_TOLERANCE = 1e-3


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
    if len(data.shape) < 2 or math.prod(data.shape[_MAX_AXES:]) > 1 or min(data.shape) < 1:
        raise ValueError(f"its shape is {data.shape}, which is more or less than x, y, z, t and c")
    if not is_packed:
        source.require(data.offset + math.prod(data.shape) * dtype.itemsize)
    spec = _described(image, options.notice)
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
        return values.astype(spec.type.dtype) if is_rescaled else loaded_samples(values, options)

    for number in range(last + 1):
        placed = spec._replace(stack=spec.stack.at(number))
        yield Stored(decoded_once(placed, partial(plane, number), repeatable=True))


def _spacings(header: Any, notice: Callable[[str], None]) -> list[float]:
    """The sform comes before pixdim, from which a qform takes its spacings."""
    # The shortest decimals that the header's floats stand for.
    stated = [float(str(spacing)) for spacing in header.get_zooms()]
    if not header["sform_code"]:
        return stated
    edges = header.get_sform()[:3, : min(len(stated), 3)]
    lengths = np.linalg.norm(edges, axis=0)
    if not all(0 < length < math.inf for length in lengths):
        notice("its sform gives no voxel size, so that of pixdim is used")
        return stated
    cosines = (edges / lengths).T @ (edges / lengths)
    if np.abs(np.triu(cosines, 1)).max() > _TOLERANCE:
        notice("its sform is sheared, but sizes are measured as if its axes were at right angles")
    if np.allclose(stated[:3], lengths, rtol=_TOLERANCE, atol=0):
        return stated
    used, other = (" x ".join(f"{n:g}" for n in sizes) for sizes in (lengths, stated[:3]))
    notice(f"its voxels are taken as {used}, as its sform says; pixdim says {other}")
    return [float(f"{length:.7g}") for length in lengths] + stated[3:]


def _tell_of_orientation(image: Any, notice: Callable[[str], None]) -> None:
    """Images are paired by index, which mirrors or turns one that is stored another way."""
    if np.isfinite(image.affine).all():
        codes = nibabel.aff2axcodes(image.affine)
        if any(code not in (usual, None) for code, usual in zip(codes, "RAS", strict=True)):
            name = "".join(code or "?" for code in codes)
            notice(f"its axes are {name}, not RAS, and its voxels stay as they are stored")


def _described(image: Any, notice: Callable[[str], None]) -> Spec:
    data, header = image.dataobj, image.header
    lengths = (*data.shape, 1, 1, 1)
    space, time = ("" if u == "unknown" else units.symbol(u) for u in header.get_xyzt_units())
    spacings = _spacings(header, notice)
    scales: list[Scale | None] = [None] * 4
    for axis, (spacing, unit) in enumerate(zip(spacings, (*[space] * 3, time), strict=False)):
        if 0 < spacing < math.inf:
            scales[axis] = Scale(spacing, unit)
    x, y, z, t = scales
    axes = StackAxis("z", lengths[2], z), StackAxis("t", lengths[3], t), StackAxis("c", lengths[4])
    channels, pixel_type = len(data.dtype.names or "v"), U8
    if not data.dtype.names:
        stored = loaded_type(data.dtype)
        limits = stored.lowest, stored.highest
        pixel_type = rescaled_type(stored, limits, [(data.slope, data.inter)])
    is_placed = header["sform_code"] or header["qform_code"]
    if is_placed:
        _tell_of_orientation(image, notice)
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
