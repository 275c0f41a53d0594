from __future__ import annotations

from collections.abc import Iterator

from clvision.core.errors import ImageError, UsageError
from clvision.core.image import Spec
from clvision.core.kinds import CuttingOp
from clvision.core.lengths import OneLength, OpenSize, pixels, size_in
from clvision.core.params import REQUIRED
from clvision.core.region import Rect


class Tile(CuttingOp):
    """Cut the image into tiles, a frame for each.

    They come row by row from the top left, and each begins `--overlap` before the last one ends.
    Those at the right and the bottom are smaller if the image ends there. Only a row of tiles is in
    memory at once. Write them with `--split`, or to a TIFF.
    """

    example = "tile --size 200x150 --overlap 20 then montage --columns 4 --gap 8 scene.png out.png"
    moves_pixels = True
    size = OpenSize(
        REQUIRED, help="A tile's size, in pixels or P%; a side left out is the image's."
    )
    overlap = OneLength(0, help="How much neighbours share, in pixels or P% of a tile.")

    def check(self) -> None:
        super().check()
        sides = [side for side in self.size or () if isinstance(side, int)]
        if isinstance(self.overlap, int) and sides and self.overlap >= min(sides):
            raise UsageError(f"tile --overlap {self.overlap} must be less than --size")

    def _spans(self, side: int, extent: int) -> range:
        overlap = pixels(self.overlap, side) if side < extent else 0
        if overlap >= side:
            raise ImageError(f"tile --overlap {self.overlap} must be less than a tile's {side}")
        return range(0, extent - overlap, side - overlap)

    def boxes(self, image: Spec) -> Iterator[Rect]:
        assert self.size
        width, height = size_in(self.size, image.width, image.height)
        for top in self._spans(height, image.height):
            for left in self._spans(width, image.width):
                yield Rect(left, top, width, height).intersection(image.rect)
