from __future__ import annotations

from collections.abc import Sequence

from clvision.core.description import Grid
from clvision.core.errors import ImageError
from clvision.core.image import Spec
from clvision.core.launch import Run
from clvision.core.op import Node, Operands
from clvision.core.params import Flag
from clvision.core.region import Rect
from clvision.core.view import View
from clvision.ops.common.interpolation import chosen
from clvision.ops.common.warp import Sampler, Warping

_MAPS = Operands(
    "The x map and then the y map, or one map with both as channels.",
    most=2,
    any_size=True,
    any_channels=True,
)


class Remap(Warping):
    """Fetch each pixel from the place that two maps name.

    The result has the maps' size. Its pixel (x, y) is the input at (X, Y), the maps' values there,
    or with `--relative` at (x + X, y + Y). Pixel centres are at whole coordinates, and the maps are
    usually f32. Interpolation is as for `affine`. NaN counts as far to the left, or far above.
    """

    example = (
        "gray then depth --to f32 --scale 0.08 then gaussian --sigma 6 then as shift "
        "then from input then remap --relative --with shift --with shift scene.png out.png"
    )
    operands = _MAPS
    relative = Flag(help="The maps hold displacements, not coordinates.")

    def compose(self, image: Node, *operands: Node) -> Node:
        maps = [node.spec for node in operands]
        if sum(map.channels for map in maps) != 2:
            raise ImageError(
                f"remap needs two maps of one channel, x and then y, or one of two, but got "
                f"{' and '.join(map(str, maps))}; give --with for each"
            )
        if (maps[0].rect, maps[0].type) != (maps[-1].rect, maps[-1].type):
            raise ImageError(
                f"remap needs maps of one size and type, but got {maps[0]} and {maps[-1]}"
            )
        interpolation = chosen(self, image.spec, "bilinear")
        return image.then(MapWarp.like(self, interpolation=interpolation), *operands)


class MapWarp(Sampler):
    name = "remap"
    operands = _MAPS
    relative = Remap.relative

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.check_border_value(image)
        return image.sized(operands[0].width, operands[0].height)._replace(grid=Grid())

    def source_boxes(self, box: Rect, image: Spec, *operands: Spec) -> Sequence[Rect]:
        return [image.rect, *[box] * len(operands)]

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        map_x, map_y = operands[0].channel(0), operands[-1].channel(operands[-1].channels - 1)
        self.launch(run, dst, src, map_x, map_y, int(self.relative), MAP=map_x.type)
