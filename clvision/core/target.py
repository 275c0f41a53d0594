"""What kernels are built for. Every choice between a CPU's way and a GPU's is made here.

A CPU has few threads with wide vectors and large caches, so a work-item sweeps whole rows. A GPU
has thousands, so a work-item takes one vector and a group shares a tile. Both give the same bits.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from typing import Any, TypeVar

from clvision.core.image import U8, PixelType

Choice = TypeVar("Choice")


class Target:
    """A schedule, cpu or gpu, and the variants and sizes that were measured to suit it."""

    def __init__(self, schedule: str, cores: int) -> None:
        self.schedule, self.cores = schedule, cores

        def pick(cpu: Choice, gpu: Choice) -> Choice:
            return cpu if schedule == "cpu" else gpu

        # Variants that several families have.
        self.sweeps_bands = pick(True, False)
        """Whether a work-item goes down a band of rows, with running sums or scratch lines."""
        self.shares_tiles = pick(False, True)
        """Whether a group loads a tile into local memory and works on it together."""
        self.has_short_lanes = pick(True, False)
        """Whether arithmetic in 16 bits is faster than in 32."""
        self.stores_one_vector = pick(False, True)
        """Whether a work-item is slow if it writes more than one vector of a row."""

        self.codes_jpeg = pick(False, True)
        """Whether kernels decode and encode JPEG faster than the host's library does."""
        self.unfilters_png = pick(True, False)
        """Whether one work-item does that faster than the host's library."""

        # Sizes that several families share.
        self.vector_bytes = pick(32, 16)
        self.wide_lanes = pick(8, 4)
        """For kernels that work in 32 bits or more, whatever their samples."""
        self.copy_rows = pick(4, 2)
        """Rows a work-item, for kernels that do little more than move pixels."""
        self.team = pick(1, 128)
        """Work-items that go along a row together."""

        # Volumes.
        self.slice_lanes = pick(32, 8)
        """For sums over a list of rows: enough that finding each row costs little."""
        self.volume_network_bytes = pick(32, 4)
        """Of the vectors in a median's network, of which dozens are in registers at once."""

        # Morphology.
        self.median_network_reach = pick(4, 2)
        self.median_compares_keys = pick(False, True)
        self.median_by_histograms = pick(True, False)
        self.median_bit_words = pick({1: 48, 2: 32, 4: 16}, None)
        """By sample size, the words of a window up to which bit planes beat ranks."""
        self.extreme_strip = pick(32, 1)
        self.extreme_run_down = pick(None, 128)
        """The longest run that a work-item takes: more would leave too few of them."""
        self.thinning_rows = pick(32, 1)

        # Filters.
        self.stencil_side = pick(3, 7)
        self.sums_terms_in_floats = pick(False, True)
        self.float_box_strip = pick(128, 1)
        self.multirate_lanes = pick(32, 4)
        self.bilateral_lanes = pick((16, 8), (4, 4))
        """For grey, and for colour."""

        # Geometry and tone.
        self.resample_unrolled_taps = pick((2,), (1, 2, 3, 4))
        self.shrink_factors = pick((), (2, 3, 4))
        """Those of `area` that have a kernel of their own."""
        self.equalizes_without_waiting = pick(False, True)
        """Whether a kernel makes the table, since a wait for the histogram costs more."""
        self.halves_bytes_exactly = pick(True, False)
        self.warp_rows = pick(128, None)
        """None for as many as there are lanes."""
        self.warp_group = pick(None, (32, 4))
        self.trim_group = pick((1, 1), (32, 4))
        self.yuv_lanes = pick(16, 4)

        # Features, regions and statistics.
        self.fast_tests_both_limits = pick(True, False)
        self.marking_rows = pick(32, 2)
        self.listing_shape = pick((1, 1, 32), (256, 32, 1))
        """Scanners, team and rows."""
        self.harris_tile = pick((64, 32, 32), (64, 32, 16))
        """Its gradients across and down, and the rows that one work-item walks."""
        self.spaces_in_turn = pick(True, False)
        self.matches_by_fourier = pick(True, False)
        self.match_rows = pick(8, 4)
        self.vote_group = pick(None, (32, 1))
        self.flow_workers = pick(8 * cores, None)
        """None for as many as there is scratch for."""
        self.flow_group = pick(None, (8,))
        """Points take different numbers of steps, so the fewer that wait together the better."""
        self.loads_whole_words = pick(True, False)
        self.basin_rows = pick(16, 1)
        self.flood_tile = pick((32, None), (8, (16, 4)))
        """The side of a work-item's tile, and the group."""
        self.counts_in_private_bins = pick(True, False)
        self.piece_workers = pick(1, 192)
        """A multiple of 3, so that each lane keeps to one channel."""

    def lanes(self, type: PixelType) -> int:
        """The LANES that suit `type`."""
        return self.vector_bytes // type.size

    def build_options(self, defines: Mapping[str, Any]) -> dict[str, Any]:
        """With the defaults: the LANES that suit the type `T`, and one row a work-item."""
        type = defines.get("T")
        return {
            "LANES": self.lanes(type if isinstance(type, PixelType) else U8),
            "ROWS": 1,
            **defines,
        }


@cache
def target_for(schedule: str, cores: int) -> Target:
    """One object for each, so that it can be a key."""
    return Target(schedule, cores)
