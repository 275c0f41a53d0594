from __future__ import annotations

import bisect
import math
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from clvision.core.errors import ImageError
from clvision.core.image import F32, U8, U16, Kind, PixelType, Spec
from clvision.core.kinds import SurveyOp
from clvision.core.launch import Run, Scalar
from clvision.core.lazy import np
from clvision.core.op import Node
from clvision.core.params import REQUIRED, Integer, Type
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.core.text import counted
from clvision.core.view import View
from clvision.ops.common.fractions import HALF, ONE, Ratio
from clvision.ops.common.keys import INFINITE_KEY, value_of
from clvision.ops.common.options import Rounded
from clvision.ops.common.rescale import Rescale
from clvision.ops.common.retyping import Overflowing, factors

_ROWS = 3


class Counts(NamedTuple):
    clipped: int
    is_dark: bool
    """Whether floats that are about to be taken as they are all lie from 0 to 1."""


class Depth(Overflowing, Rounded, SurveyOp[Counts]):
    """Convert to another sample type.

    Among u8 and u16, white stays white: values are multiplied by the new type's highest value over
    the old one's, or over the file's stated maximum. Between other types, for labels, and with
    `--scale` or `--shift`, the values themselves are converted. `--shift` moves their bits left
    into a larger type, and otherwise right, which rounds down.

    Integers are exact until they are rounded. Values that the new type cannot hold saturate,
    NaN becomes 0, and a notice says how many did. f32 remembers the white of the u8 or u16 that it
    was made of, so `gamma` and the like work on it as they would have. Alpha keeps its opacity.
    """

    example = "depth --to u8 frame16.png out.png"
    takes_volumes = True
    only_warns = True
    to: Type[PixelType] = Type(REQUIRED, help="The new type.")
    scale = Ratio(None, positive=True, help="A factor for the values, such as 255 or 1/255.")
    shift = Integer(None, high=31, help="How many bits to shift integers by.")

    def check(self) -> None:
        super().check()
        self.exclusive("scale", "shift")
        if self.shift is not None:
            self.refuse("rounding", reason="with --shift")
        if self.to is F32:
            self.refuse("rounding", "overflow", "shift", reason="with --to f32")

    def _rescale(self, image: Spec) -> Rescale:
        scale, offset = self.scale or ONE, Fraction(0)
        if self.shift is not None:
            if image.type.is_float:
                raise ImageError("depth --shift cannot shift f32 values; use --scale")
            widens = self.to.size > image.type.size
            scale = Fraction(2) ** (self.shift if widens else -self.shift)
            offset = offset if widens else -HALF
        elif not self.scale and {image.type, self.to} <= {U8, U16} and not image.kind.is_classes:
            scale = Fraction(int(self.to.white), int(image.white))
        return Rescale.like(self, scale=scale, offset=offset)

    def _kept(self, image: Spec) -> tuple[float, float]:
        op = self._rescale(image)
        return _unclipped(image.type, self.to, op.scale, op.offset, op.truncates)

    def compose(self, image: Node, *operands: Node) -> Node | None:
        spec, op = image.spec, self._rescale(image.spec)
        if self.to is spec.type and op.scale == 1 and (self.to is F32 or not spec.maximum):
            return image
        if (
            self.to is F32
            or self.wraps
            or self._kept(spec) == (spec.type.lowest, spec.type.highest)
        ):
            return image.then(op)
        return None

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return self._rescale(image).infer(image)

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> Counts:
        clipped = _count_outside(run, image, *self._kept(image.image))
        may_be_dark = image.type.is_float and not self.scale and self.to in (U8, U16)
        may_be_dark &= image.spec.kind is Kind.PICTURE and not image.spec.maximum
        return Counts(clipped, may_be_dark and not clipped and not _count_outside(run, image, 0, 1))

    def decide(self, run: Run, findings: list[Counts], image: Spec) -> Rescale:
        if clipped := sum(counts.clipped for counts in findings):
            run.notice(
                f"depth clipped {counted(clipped, 'value')} that {self.to} cannot hold; "
                "--scale, or `normalize` before it, keeps them apart"
            )
        if findings and all(counts.is_dark for counts in findings):
            run.notice(
                f"depth got only values from 0 to 1, which are nearly black in {self.to}; "
                f"--scale {self.to.highest} makes 1 white"
            )
        return self._rescale(image)


def _count_outside(run: Run, image: View, low: float, high: float) -> int:
    counts = run.array("uint32", ceil_div(image.height, _ROWS), zeroed=True)
    limits = Scalar(image.type, low), Scalar(image.type, high)
    kernel = run.kernel("tone/count_outside.cl", "count_outside", T=image.type, ROWS=_ROWS)
    kernel.over_vectors(image.samples, image.height, counts, image, *limits)
    return int(run.read(counts).sum(dtype="uint64"))


@lru_cache(maxsize=64)
def _unclipped(
    source: PixelType, target: PixelType, scale: Fraction, offset: Fraction, truncates: bool
) -> tuple[float, float]:
    """The lowest and highest samples whose results the target holds, found by bisection."""
    up, down = factors(scale)

    def result(key: int) -> float:
        if source.is_float:
            with np.errstate(all="ignore"):
                real = float(np.float32(value_of(key, source)) * np.float32(up) / np.float32(down))
            if not math.isfinite(real):
                return real
            value = Fraction(real)
        else:
            value = key * scale + offset
        return math.trunc(value) if truncates else math.floor(value + HALF)

    keys = (
        range(-INFINITE_KEY, INFINITE_KEY + 1)
        if source.is_float
        else range(int(source.lowest), int(source.highest) + 1)
    )
    low = bisect.bisect_left(keys, target.lowest, key=result)
    high = bisect.bisect_right(keys, target.highest, key=result) - 1
    return value_of(keys[low], source), value_of(keys[high], source)
