"""Extremes and medians in a volume.

A window is a flat one in each of its slices, and many of those are alike. So the flat kernels find
the extreme under each distinct one, in all slices at once, and those are then combined along z.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from clvision.core.image import S16, S32
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.params import Given
from clvision.core.region import BorderSize
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.ops.common.slices import LaidOut, VolumeWindow, listed, slices_within, surrounded
from clvision.ops.common.window import Window, drawn
from clvision.ops.morphology._flat import extreme
from clvision.ops.morphology._network import volume_network_source

Layers = Mapping[Window, Sequence[int]]
"""A window in a volume: each flat window, and the slices from the anchor's that have it."""

_NETWORK_VOXELS = 33
_NETWORK_ROWS = 4


def layers_of(voxels: NDArray) -> Layers:
    """Of a (depth, height, width) window with odd sides."""
    layers: dict[Window, list[int]] = {}
    for z, inside in enumerate(voxels, -(len(voxels) // 2)):
        if inside.any():
            middle = np.array(inside.shape) // 2
            reach = abs(np.argwhere(inside) - middle).max(axis=0)
            (top, left), (bottom, right) = middle - reach, middle + reach + 1
            layers.setdefault(drawn(inside[top:bottom, left:right]), []).append(z)
    return layers


def mirrored(layers: Layers) -> Layers:
    return {window.mirrored(): [-z for z in slices] for window, slices in layers.items()}


class VolumeExtreme(VolumeWindow):
    layers: Given[Layers] = Given()
    largest: Given[bool] = Given()

    @property
    def reach(self) -> int:
        return max(abs(z) for slices in self.layers.values() for z in slices)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        border, own, depth = self.outside, slices_within(dst, src), src.spec.depth
        # Between the slices, as many rows of the border as any window reads.
        above = max(window.reach.top for window in self.layers)
        below = max(window.reach.bottom for window in self.layers)
        apart = surrounded(run, src, border, BorderSize(top=above, bottom=below), range(depth))
        flat = run.image(apart.spec)
        kernel = run.kernel(
            "morphology/extreme_slices.cl",
            "extreme_of_slices",
            T=src.type,
            LARGEST=self.largest,
            LANES=max(run.target.slice_lanes, run.target.lanes(src.type)),
            ROWS=run.target.copy_rows,
        )
        for number, (window, offsets) in enumerate(self.layers.items()):
            reach = depth if self.wraps else max(map(abs, offsets))
            read = apart.spec.slices(max(own.start - reach, 0), min(own.stop + reach, depth))
            extreme(run, flat.crop(read), apart.crop(read), window, border, self.largest)
            slices = listed(run, own, offsets, depth, border.mode)
            args = flat.by_slices(), border, above, slices, len(offsets), number > 0
            kernel.over_vectors(dst.samples, dst.height, dst.by_slices(), *args)


class VolumeMedian(VolumeWindow):
    voxels: Given[NDArray] = Given()

    @property
    def reach(self) -> int:
        return len(self.voxels) // 2

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        laid_out = LaidOut.of(run, dst, src, self.outside, self.voxels.shape, _NETWORK_ROWS)
        result, count = dst.by_slices(), int(self.voxels.sum())
        if count <= _NETWORK_VOXELS:
            places = tuple(map(tuple, np.argwhere(self.voxels).tolist()))
            kernel = run.kernel(
                volume_network_source(places, _NETWORK_ROWS),
                "median",
                T=src.type,
                TOGETHER=_NETWORK_ROWS,
                LANES=max(run.target.volume_network_bytes // src.type.size, 2),
            )
            items = ceil_div(result.height, _NETWORK_ROWS) * result.frames
            kernel.over_vectors(dst.samples, items, result, laid_out.volume)
            return
        counter = S16 if src.type.size < 4 and count <= S16.highest else S32
        offsets = run.upload(laid_out.offsets(self.voxels))
        kernel = run.kernel("morphology/median_volume_bits.cl", "median", T=src.type, COUNT=counter)
        kernel.over_vectors(dst.samples, dst.height, result, laid_out.volume, offsets, count)
