from __future__ import annotations

import math
from typing import NamedTuple

from clvision.core.image import U8, Spec
from clvision.core.kinds import SurveyOp
from clvision.core.launch import Run
from clvision.core.lazy import NDArray, np
from clvision.core.op import Alpha, Node, Op
from clvision.core.params import Flag, Given, Integer
from clvision.core.region import Rect
from clvision.core.sizes import ceil_div
from clvision.core.view import View
from clvision.ops.common.colours import Recast, as_picture
from clvision.ops.tone._palette import BYTES_PER_SAMPLE, ToPalette, palette_for

_SAMPLES = 1 << 16
_PIXELS_AT_ONCE = 1 << 15


class _Quantizing(Op):
    alpha = Alpha.CHANNEL
    colors = Integer(256, low=2, high=256, help="The most colours that the result has.")
    dither = Flag(help="Mix neighbouring colours in a fine pattern, so that gradients stay smooth.")


class Quantize(_Quantizing):
    """Reduce the image to a few colours.

    The result is an 8-bit picture, which PNG, GIF, TIFF and BMP store with a palette; TIFF and BMP
    only if it is opaque. One that has so few colours already stays as it is. Otherwise the colours
    come from k-means over at most 65,536 evenly spread pixels, and each pixel takes the nearest.
    Alpha is part of a colour, and pixels that are wholly opaque or transparent stay so.

    `--dither` is ordered, by a 16×16 Bayer matrix, so it does not depend on tiling. Each frame
    gets its own palette. An animated PNG can have only one, so it stores the colours without.
    """

    example = "quantize --colors 8 --dither scene.png out.png"
    mixes_channels = True
    averages = True
    uses_white = True

    def compose(self, image: Node, *operands: Node) -> Node:
        picture = as_picture(self, image)
        in_bytes = picture.then(Recast.into(picture.spec.with_own_white(U8)))
        return in_bytes.then(_CountColours.like(self))


class _Count(NamedTuple):
    pixels: int
    colours: set[object] | None
    """All that there are, unless they are too many."""


class _CountColours(_Quantizing, SurveyOp[_Count]):
    """A sample could miss a rare colour, so this looks at each pixel until it has seen too many."""

    name = "quantize"

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        return image._replace(quantized=True)

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> _Count:
        from PIL import Image

        colours, rows = set[object](), ceil_div(_PIXELS_AT_ONCE, image.width)
        for top in range(0, image.height, rows):
            part = run.read_image(image.crop(image.spec.rows(top, min(top + rows, image.height))))
            counts = Image.fromarray(part if image.channels > 1 else part[..., 0]).getcolors()
            colours.update(colour for _, colour in counts or ())
            if counts is None or len(colours) > self.colors:
                return _Count(owned.pixels, None)
        return _Count(owned.pixels, colours)

    def decide(self, run: Run, findings: list[_Count], image: Spec) -> Op:
        few = [band.colours for band in findings if band.colours]
        if len(few) == len(findings) and len(set().union(*few)) <= self.colors:
            return Recast.into(image)
        return _ChoosePalette.like(self, pixels=sum(band.pixels for band in findings))


class _ChoosePalette(_Quantizing, SurveyOp[NDArray]):
    name = "quantize"
    pixels: Given[int] = Given()

    def gather(self, run: Run, owned: Rect, image: View, *operands: View) -> NDArray:
        step = ceil_div(self.pixels, _SAMPLES)
        while math.gcd(step, owned.width) > 1:  # or it would meet the same columns in each row
            step += 1
        places = np.arange(-owned.top * owned.width % step, owned.pixels, step)
        return np.asarray(run.read_image(image)[np.divmod(places, owned.width)])

    def decide(self, run: Run, findings: list[NDArray], image: Spec) -> Op:
        sample = np.concatenate(findings)
        run.check_room("choosing a palette", BYTES_PER_SAMPLE * len(sample))
        palette = palette_for(run, sample, self.colors)
        return ToPalette(palette=palette, results=palette, dither=self.dither)
