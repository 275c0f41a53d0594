"""What the steps that find points share: the table, ranking, and peaks of a score."""

from __future__ import annotations

from collections.abc import Mapping

from clvision.core.image import F32
from clvision.core.kinds import Columns, MeasureOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.params import Integer
from clvision.core.text import counted
from clvision.ops.common.compact import Found

# A corner's row of the table, and its copies in the lists that the table is made of.
_BYTES_PER_CORNER = 64


def keypoint_columns(position: str, strength: str) -> Columns:
    return (
        ("x", position),
        ("y", position),
        ("strength", strength),
        ("scale", "float32"),
        ("orientation", "float32"),
        ("tracking_status", "int32"),
        ("error", "float32"),
    )


def joined(bands: list[Found]) -> Found:
    if len(bands) == 1:
        return bands[0]
    x, y, values = (
        np.concatenate([band[column] for band in bands] or [np.empty(0, "int32")])
        for column in (0, 1, 2)
    )
    return Found(x, y, values, sum(band.total for band in bands))


def ranked(strengths: NDArray) -> NDArray:
    """Indices from the strongest f32 to the weakest; equals keep their order."""
    # Sorting integers that carry their own index is several times faster than a stable sort.
    bits = (strengths.astype(F32.dtype) + np.float32(0)).view("int32")
    falling = ~(bits ^ (bits >> 31 & 0x7FFFFFFF))
    keys = falling.astype("int64") << 32 | np.arange(len(bits))
    keys.sort()
    order: NDArray = keys.astype("int32")
    return order


class Corners(MeasureOp[Found]):
    """A detector whose findings are pixels with a strength."""

    one_channel = True
    draws = True
    max = Integer(
        None, help="Keep the N strongest, ties in raster order; report how many there are."
    )

    def bytes_kept(self, finding: Found) -> int:
        return len(finding.x) * _BYTES_PER_CORNER

    def report_total(self, run: Run, total: int) -> None:
        if self.max is not None:
            kept = f"the {self.max} strongest" if total > self.max else "all"
            run.notice(f"{self.name} found {counted(total, 'corner')} and kept {kept}")

    def rows(self, x: NDArray, y: NDArray, strength: NDArray) -> Mapping[str, NDArray]:
        zero, one = np.zeros((), "float32"), np.ones((), "int32")
        rest = {"scale": zero, "orientation": zero, "tracking_status": one, "error": zero}
        return {"x": x, "y": y, "strength": strength, **rest}
