"""Histograms on the device. Each is a (channels, bins) int64 array, so bands of rows add up."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from clvision.core.image import PixelType
from clvision.core.kinds import Reduction
from clvision.core.launch import Device
from clvision.core.lazy import NDArray, np
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.core.view import Array, View
from clvision.ops.common.keys import value_of

MAX_BINS = 65536
# As in kernels/statistics/histogram.cl.
_CYCLE, _PADDING, _LOCAL_COUNTERS = 12, 16, 8192
# Counters have 32 bits.
MAX_COUNTED_PIXELS = 1 << 31
_SAMPLES_PER_COUNTER = 16


class _Binning(NamedTuple):
    bins: int
    shift: int = 0
    edges: Array | None = None
    scale: float = 0.0
    by_value: bool = False


class Counting(Reduction[NDArray]):
    """An op whose findings are histograms."""

    skips_nan = True
    counts_values = True

    def merged(self, findings: list[NDArray]) -> list[NDArray]:
        return [sum(findings[1:], findings[0])]


def value_counts(device: Device, view: View) -> NDArray:
    """How often each value of an 8- or 16-bit type occurs, lowest first; 0 for nodata."""
    counts = _count(device, view, _Binning(1 << 8 * view.type.size))
    if view.spec.nodata is not None:
        counts[:, int(view.spec.nodata - view.type.lowest)] = 0
    return counts


def value_counts_on_device(device: Device, view: View) -> Array:
    """As u32, channel after channel, of up to MAX_COUNTED_PIXELS. For the GPU schedule."""
    return _count_in_groups(device, view, _Binning(1 << 8 * view.type.size))


def counts_between(device: Device, view: View, edges: NDArray, by_value: bool = True) -> NDArray:
    """Bin n counts the samples with edges[n] ≤ key < edges[n + 1]; see `_keys`.

    It is fastest if the edges are evenly spaced: as values or, without `by_value`, as keys.
    """
    type, bins = view.type, len(edges) - 1
    if type.size == 4:
        by_value &= type.is_float
        first, last = (value_of(int(e), type) if by_value else int(e) for e in edges[[0, -1]])
        scale = bins / (last - first) if last > first else 0.0
        return _count(device, view, _Binning(bins, 0, device.upload(edges), scale, by_value))
    values = 1 << 8 * type.size
    if view.spec.nodata is not None:
        below = np.pad(value_counts(device, view).cumsum(axis=1), ((0, 0), (1, 0)))
        return np.diff(below[:, (edges - int(type.lowest)).clip(0, values)])
    width, uneven = divmod(values, bins)
    if (
        not uneven
        and edges.tobytes() == _even_edges(type, bins).tobytes()
        and (type.size == 2 or width == 1)
    ):
        return _count(device, view, _Binning(bins, width.bit_length() - 1))
    places = (edges - int(type.lowest)).clip(0, values)
    # The coarsest table that still has all the edges.
    bits = int(np.bitwise_or.reduce(places)) | values
    shift = 0 if type.size == 1 else (bits & -bits).bit_length() - 1
    below = np.zeros((view.channels, (values >> shift) + 1), "int64")
    np.cumsum(_count(device, view, _Binning(values >> shift, shift)), axis=1, out=below[:, 1:])
    return np.diff(below[:, places >> shift])


@lru_cache(maxsize=8)
def _even_edges(type: PixelType, bins: int) -> NDArray:
    return np.arange(int(type.lowest), int(type.highest) + 2, (1 << 8 * type.size) // bins)


def _count(device: Device, view: View, binning: _Binning) -> NDArray:
    if view.width * view.height > MAX_COUNTED_PIXELS:
        half = view.height // 2
        parts = Rect(0, 0, view.width, half), Rect(0, half, view.width, view.height - half)
        upper, lower = (_count(device, view.crop(part), binning) for part in parts)
        return np.asarray(upper + lower)
    bins, shift, edges, scale, by_value = binning
    channels, samples = view.channels, view.samples * view.height
    if device.target.counts_in_private_bins:
        copies, pitch = _CYCLE if bins <= 512 else channels, bins + _PADDING
        worthwhile = samples // (copies * pitch * _SAMPLES_PER_COUNTER)
        bands = max(min(device.target.cores * (4 if bins <= 512 else 1), worthwhile), 1)
        counts = device.array("uint32", bands * copies * pitch)
        rule = bins, shift, edges or counts, scale, by_value
        kernel = device.kernel("statistics/histogram.cl", "count", T=view.type)
        kernel.launch((bands,), None, counts, view, copies, pitch, *rule)
        tables = device.read(counts).reshape(-1, channels, pitch)[..., :bins]
        return np.asarray(tables.sum(axis=0, dtype="int64"))
    return (
        device.read(_count_in_groups(device, view, binning)).reshape(channels, bins).astype("int64")
    )


def _count_in_groups(device: Device, view: View, binning: _Binning) -> Array:
    bins, shift, edges, scale, by_value = binning
    length, samples = view.channels * bins, view.samples * view.height
    slices = ceil_div(length, _LOCAL_COUNTERS)
    spread = min(max(_LOCAL_COUNTERS // length, 1).bit_length() - 1, 5)
    bands = max(min(6 * device.target.cores // slices, samples // _LOCAL_COUNTERS), 1)
    counts, group = device.array("uint32", length, zeroed=True), device.target.piece_workers
    rule = bins, shift, edges or counts, scale, by_value
    kernel = device.kernel("statistics/histogram.cl", "count", T=view.type)
    kernel.launch((bands * slices * group,), (group,), counts, view, spread, slices, *rule)
    return counts
