from __future__ import annotations

import math
import re
from functools import lru_cache
from typing import Any

from clvision.core.errors import ImageError, UsageError
from clvision.core.image import MAX_SIDE, Spec
from clvision.core.op import Alpha, Node, Op
from clvision.core.params import Choice, Flag, Given, Param, Size, integer, real
from clvision.ops.common.options import Bordered, Rounded
from clvision.ops.geometry._interpolation import chosen
from clvision.ops.geometry._resample import Resample, Resampling
from clvision.ops.geometry._weights import Axis

# Each pixel of a side has its weights in a table on the host.
_LONGEST = 2**24


class OpenSize(Param[tuple[int | None, int | None] | None]):
    """(width, height), of which one may be left open."""

    metavar = "WxH|Wx|xH"
    annotation = "str | tuple[int | None, int | None]"

    def convert(self, value: Any) -> tuple[int | None, int | None]:
        sides = re.split("[xX×]", value) if isinstance(value, str) else value
        if not hasattr(sides, "__len__") or len(sides) != 2 or all(s in ("", None) for s in sides):
            raise ValueError(f"{value!r} is not a size such as 640x480, 640x or x480")
        width, height = (
            None if side in ("", None) else integer(side, 1, MAX_SIDE) for side in sides
        )
        return width, height

    def show(self, value: Any) -> str:
        return "x".join(str(side or "") for side in value)


class Factor(Param[float | None]):
    metavar = "X|P%"
    annotation = "float | str"

    def convert(self, value: Any) -> float:
        percent = isinstance(value, str) and value.endswith("%")
        factor = real(value[:-1]) / 100 if percent else real(value)
        if not 0 < factor <= MAX_SIDE:
            raise ValueError(f"{value} is not a factor from above 0 to {MAX_SIDE}, such as 0.5")
        return factor


class Resize(Bordered, Rounded):
    """Change the size of the image.

    A side that is not given keeps the aspect ratio; it is rounded to the nearest pixel, and is at
    least 1. With r = input side / output side, output pixel i lies at (i + 0.5) r − 0.5 of the
    input, or at i r with `--sampling top-left`.

    `nearest` takes pixel floor((i + 0.5) r), or floor(i r). `bilinear` weighs the two pixels around
    the position, and so aliases when it shrinks. `area` is the exact mean over r pixels. `bicubic`
    (Catmull-Rom) and `lanczos` (three lobes) are widened by r to shrink. By default a side that
    shrinks uses `area` and one that grows `bilinear`; labels and palette indices use `nearest`,
    which is also the only choice for u32 and s32.

    Results are rounded once and saturated, and a flat image stays flat. NaN spreads to the pixels
    that give it a weight.
    """

    example = "resize --fit 240x240 --interpolation lanczos scene.png out.png"
    alpha = Alpha.CHANNEL
    moves_pixels = True
    size = OpenSize(None, help="The new size; a side that is left out keeps the aspect ratio.")
    scale = Factor(None, help="Multiply both sides by this: 0.5 or 50%.")
    fit = Size(None, help="Shrink to fit in this box, keeping the aspect ratio; never enlarge.")
    interpolation = Choice(
        None,
        ("nearest", "bilinear", "area", "bicubic", "lanczos"),
        help="By default area to shrink and bilinear to grow.",
    )
    sampling = Choice(
        "center", ("center", "top-left"), help="Which points of the two pixel grids are aligned."
    )
    draft = Flag(help="As a first step, let a JPEG be decoded at a reduced size, which is faster.")

    def check(self) -> None:
        super().check()
        self.exclusive("size", "scale", "fit")
        if not (self.size or self.scale or self.fit):
            raise UsageError("resize needs --size WxH, --scale X or --fit WxH")
        if self.interpolation == "nearest":
            self.refuse("rounding", "border", "border_value", reason="with --interpolation nearest")

    def result_size(self, image: Spec) -> tuple[int, int]:
        was = image.width, image.height
        if self.scale:
            # 0.15 × 10 is a half, whatever the float says.
            width, height = (max(math.floor(round(n * self.scale, 7) + 0.5), 1) for n in was)
            return width, height
        wanted = self.size
        if self.fit:
            width, height = map(min, self.fit, was)
            wanted = (width, None) if width * was[1] <= height * was[0] else (None, height)
        assert wanted is not None
        new, old = (wanted[0], was[0]) if wanted[0] else (wanted[1] or 1, was[1])
        width, height = (
            given or max((2 * n * new + old) // (2 * old), 1)
            for given, n in zip(wanted, was, strict=True)
        )
        return width, height

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        width, height = self.result_size(image)
        if width > max(image.width, _LONGEST) or height > max(image.height, _LONGEST):
            raise ImageError(
                f"resize would give a {width}x{height} image; a side may grow to at most {_LONGEST}"
            )
        return image.resized(width, height)

    def drafted(self, image: Spec) -> Op | None:
        if not self.draft:
            return None
        return self.replace(size=self.result_size(image), scale=None, fit=None, draft=None)

    def axes(self, image: Spec) -> tuple[Axis, Axis]:
        (width, height), centred = self.result_size(image), self.sampling == "center"
        across, down = (
            Axis(was, now, chosen(self, image, "area" if now < was else "bilinear"), centred)
            for was, now in ((image.width, width), (image.height, height))
        )
        return across, down

    def size_key(self, image: Spec, *operands: Spec) -> bool:
        return self.infer(image).rect == image.rect

    def compose(self, image: Node, *operands: Node) -> Node:
        across, down = self.axes(image.spec)
        if self.infer(image.spec).rect == image.spec.rect:
            return image
        if self.border_mode() == "replicate":
            return image.then(_AnySize.like(self, step=self, interpolation=across.filter))
        return image.then(Resample.like(self, across=across, down=down))


class _AnySize(Resampling):
    """Works its axes out from each image, so that one plan serves a folder of mixed sizes."""

    name = "resize"
    step: Given[Resize] = Given()
    interpolation: Given[str] = Given()

    @property
    def filter(self) -> str:
        return self.interpolation

    def axes(self, image: Spec) -> tuple[Axis, Axis]:
        # Colour that is weighted by alpha comes as f32, for which the same filters are chosen.
        return _axes(self.step, image)

    def __str__(self) -> str:
        return str(self.step)


@lru_cache(maxsize=16)
def _axes(step: Resize, image: Spec) -> tuple[Axis, Axis]:
    """Kept, as working them out takes longer than a GPU takes to resize."""
    return step.axes(image)
