from clvision.core.errors import ImageError
from clvision.core.image import F32, INTEGER_TYPES, S32, S64, U32, Kind, PixelType, Spec
from clvision.core.kinds import KernelOp
from clvision.core.launch import Run
from clvision.core.params import Type
from clvision.core.sizes import ceil_div, round_up
from clvision.core.view import View

_SOURCE = "statistics/integral.cl"
# A band's 32-bit sum holds this many 16-bit samples.
_TALLEST_BAND = 1 << 16


class Integral(KernelOp):
    """Make a summed-area table.

    Each sample becomes the sum of its channel's samples that are neither to its right nor below
    it. The size stays the same; OpenCV's table has one more row and column, of zeros.

    Sums are exact, and an image with one that the result's type cannot hold is refused: u32 is
    enough for any u8 image of up to 16.8 megapixels. `--to f32` rounds each exact sum once.
    """

    example = "integral --to f32 then normalize --to u8 cells.png out.png"
    types = INTEGER_TYPES
    averages = True
    gives = Kind.PICTURE
    to = Type(None, (U32, S32, F32), help="The result's type. Default: u32, or s32 if signed.")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        if image.width * image.height * image.type.highest > S64.highest:
            raise ImageError(f"integral cannot sum a {image} image in 64 bits; `crop` it")
        to = self.to or (S32 if image.type.is_signed else U32)
        return image.retyped(to)._replace(colour=None)

    def apply(self, run: Run, dst: View, src: View, *operands: View) -> None:
        # Sums of unsigned samples only grow, so the last one tells whether all fit.
        grows = src.type.size < 4 and not src.type.is_signed and dst.type is U32
        sum = U32 if grows else S64
        step_rows = (
            8 if run.target.sweeps_bands else (16 if src.channels == 1 else 8) * 4 // sum.size
        )
        band_height = step_rows
        if run.target.sweeps_bands:
            band_height = min(max(ceil_div(src.height, 2 * run.target.cores), 16), _TALLEST_BAND)
        count, lanes = ceil_div(src.height, band_height), run.target.wide_lanes
        band_sums, sums_above, integrate = (
            run.kernel(
                _SOURCE,
                name,
                T=src.type,
                OUT=dst.type,
                SUM=sum,
                CHANNELS=src.channels,
                LANES=lanes,
                STEP_ROWS=step_rows,
            )
            for name in ("band_sums", "sums_above", "integrate")
        )
        bands = run.image(Spec(round_up(src.samples, lanes), count, 1, sum))
        totals = run.array("int64", src.samples)
        overflow = totals if grows else run.array("int32", 1, zeroed=True)
        band_sums.over_vectors(src.samples, count, bands, src, band_height)
        sums_above.over_pixels(src.samples, 1, bands, totals, src.samples)
        group = run.target.team
        integrate.launch((count * group,), (group,), dst, src, bands, band_height, overflow)

        if _might_overflow(src.spec, dst.type) and (
            run.read(totals).reshape(-1, src.channels).T.copy().sum(axis=1).max() > dst.type.highest
            if grows
            else run.read(overflow)[0]
        ):
            raise ImageError(
                f"integral: the sums of this {src.spec} image do not fit in {dst.type}; "
                "add --to f32, or `crop` it"
            )


def _might_overflow(image: Spec, to: PixelType) -> bool:
    pixels = image.width * image.height
    return pixels * image.type.lowest < to.lowest or pixels * image.type.highest > to.highest
