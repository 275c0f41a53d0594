from clvision.core.border import Border
from clvision.core.errors import ImageError
from clvision.core.image import U8, U16, Spec
from clvision.core.kinds import KernelOp
from clvision.core.launch import Run
from clvision.core.params import Number, Size
from clvision.core.view import View

_SOURCE = "tone/clahe.cl"


class Clahe(KernelOp):
    """Raise local contrast, with a limit so that noise is not raised too (CLAHE).

    The image is cut into a grid of tiles, and each tile's histogram is clipped and equalized. A
    pixel's result is interpolated between those of the four nearest tiles. The arithmetic is
    OpenCV's, which mirrors the right and bottom edges to make the tiles equal, and which may
    shift the level of a flat image a little. Each colour channel is treated alone.
    """

    example = "clahe --clip 3 page.png out.png"
    types = (U8, U16)
    averages = True
    grid = Size((8, 8), high=256, help="How many tiles, across and down.")
    clip = Number(
        2, low=0, help="A bin's limit, as a multiple of the tile's mean count; 0 for none."
    )

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        width, height = self._tile_size(image.valid_rect.width, image.valid_rect.height)
        if width * height >= 1 << 31:
            raise ImageError(f"clahe cannot count a tile of {width}x{height}; give a finer --grid")
        return image

    def _tile_size(self, width: int, height: int) -> tuple[int, int]:
        across, down = self.grid
        uneven = bool(width % across or height % down)
        return width // across + uneven, height // down + uneven

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        valid = src.spec.valid
        if valid is None:
            self._equalize(run, dst, src)
            return
        run.copy(dst, src)
        if not valid.empty:
            part = run.pack(src.crop(valid))
            result = run.image(part.spec)
            self._equalize(run, result, part)
            run.copy(dst.crop(valid), result)

    def _equalize(self, run: Run, dst: View, src: View) -> None:
        count, make_tables, blend = (
            run.kernel(
                _SOURCE,
                name,
                T=src.type,
                CHANNELS=src.channels,
                LANES=run.target.wide_lanes,
                ROWS=8,
            )
            for name in ("count", "make_tables", "blend")
        )
        (across, down), bins = self.grid, int(src.spec.white) + 1
        width, height = self._tile_size(src.width, src.height)
        area, tables = width * height, across * down * src.channels
        limit = max(int(min(self.clip * area / bins, area)), 1) if self.clip else area
        group = run.target.team
        strips = (
            1
            if run.target.sweeps_bands
            else max(min(16 * run.target.cores // (across * down), height // 8), 1)
        )

        histograms = run.array("uint32", tables * bins, zeroed=True)
        tiles = Border("reflect101"), width, height, bins
        count.launch((across * group, down, strips), (group, 1, 1), histograms, src, *tiles)
        entries = run.array(src.type.dtype, tables * bins)
        make_tables.launch((tables * group,), (group,), entries, histograms, bins, limit, area)
        grid = across, down, 1 / width, 1 / height, bins
        blend.over_vectors(src.samples, src.height, dst, src, entries, *grid)
