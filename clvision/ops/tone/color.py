from collections.abc import Hashable

from clvision.core import icc
from clvision.core.errors import ImageError, UsageError
from clvision.core.image import F32, U8, U16, Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp
from clvision.core.launch import Define
from clvision.core.op import Alpha, Node
from clvision.core.params import Choice, Flag
from clvision.ops.common.options import Rounded
from clvision.ops.common.white import WithWhite
from clvision.ops.common.ycbcr import BYTE_UNIT, WEIGHTS, Coding, in_byte_units
from clvision.ops.tone import _profile
from clvision.ops.tone.channel import Channel

_SPACES = ("yuv", "hsv", "lab")


class _StateWhite(WithWhite):
    """States another white, and leaves the values."""

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        return PixelFunction("common/with_white.cl", (1.0, 1.0))


class Color(Rounded, PixelOp):
    """Convert to sRGB or a profile, between RGB and YUV, HSV or Lab; add or drop alpha.

    `--to srgb` and `--to-profile` change the values so that the picture looks the same. They go by
    the image's ICC profile, gamma or code points, and take one with none as sRGB. The intent is
    relative colorimetric, so colours that the result cannot show are clipped. 8-bit results are
    within 1 level of Little CMS's. Under `--to srgb` grey stays grey. A CMYK profile gives four
    inks, which TIFF and JPEG can hold.

    HDR (PQ and HLG) is tone mapped, with 203 cd/m² as 1. A pixel whose brightest channel has the
    light L above 1/2 is scaled so that this becomes 1 − 1/(4L).

    Grey counts as RGB with three equal channels, and a second or fourth channel passes through.
    Alone, `--to rgb` gives three channels and so drops alpha; `--to rgba` gives four, opaque if
    there was no alpha. With both `--from` and `--to`, the way leads through RGB. Integer
    results are clamped to 0..white; f32 is not clamped.

    YUV is Y'CbCr with neutral chroma at half the range (128 for u8). In limited range, luma is
    16..235 and chroma 16..240, scaled for other types. For u8 the weights are rounded to four
    decimals and the sum is exact.

    HSV spreads the circle of hues from red over all values (256 steps for u8, 0..1 for f32).
    Grey has hue and saturation 0.

    Lab is CIE L*a*b* of sRGB under D65. f32 holds L (0..100), a and b as they are; u8 holds
    2.55 L, a + 128 and b + 128, and u16 257 times that.
    """

    example = "color --to hsv then channel --pick 1 scene.png out.png"
    mixes_channels = True
    types = (U8, U16, F32)
    averages = True
    to = Choice("rgb", ("rgb", "rgba", *_SPACES, "srgb"), help="What the result holds.")
    from_ = Choice("rgb", ("rgb", *_SPACES), help="What the image holds.")
    matrix = Choice("bt709", tuple(WEIGHTS), help="For YUV, the weights of red, green and blue.")
    range = Choice("full", ("full", "limited"), help="For YUV, the values that it uses.")
    to_profile = _profile.Profile(None, help="The ICC profile to convert to, and to attach.")
    tone_map = Flag(help="Tone map any image as HDR is, such as floats that are above 1.")

    @property
    def uses_profile(self) -> bool:
        return self.to == "srgb" or self.to_profile is not None

    @property
    def alpha(self) -> Alpha:
        gives_inks = self.to_profile and icc.space(self.to_profile) == icc.CMYK
        return Alpha.PASS if self.uses_profile and not gives_inks else Alpha.CHANNEL

    @property
    def converts(self) -> bool:
        return self.to in _SPACES or self.from_ in _SPACES

    def check(self) -> None:
        super().check()
        self.exclusive("to", "to_profile")
        if not self.uses_profile:
            self.refuse("tone_map", reason="without --to srgb or --to-profile")
        elif self.from_ != "rgb":
            self.refuse("from_", reason="with a profile; put `color --from` in a step before")
        if "to" not in self.given and not self.converts and not self.uses_profile:
            raise UsageError("color needs --to or --from, as in `color --to hsv`")
        if self.to == self.from_ != "rgb":
            raise UsageError(f"color --from {self.to} --to {self.to} would change nothing")
        if "yuv" not in (self.to, self.from_):
            self.refuse("matrix", "range", "rounding", reason="without yuv")

    def compose(self, image: Node, *operands: Node) -> Node | None:
        spec = image.spec
        if self.uses_profile:
            return _profile.converted(image, self.to_profile, self.tone_map)
        if self.from_ in _SPACES and spec.channels < 3:
            raise ImageError(
                f"color --from {self.from_} needs three channels, not "
                f"{spec.channels - spec.alpha}; `merge` joins them"
            )
        if self.from_ in _SPACES and self.to != "rgb":
            return image.then(self.replace(to=None)).then(self.replace(from_=None))
        if not self.converts and self.to == "rgb":
            return image.then(Channel(pick=(0, 0, 0) if spec.channels < 3 else (0, 1, 2)))
        if spec.type is F32 and spec.maximum and "lab" in (self.to, self.from_):
            return self._lab_of_floats(image, spec.maximum)
        return image if self.to == "rgba" and spec.alpha and spec.channels == 4 else None

    def size_key(self, image: Spec, *operands: Spec) -> Hashable:
        """A plan holds the tables for one profile."""
        return (image.colour,) if self.uses_profile else None

    def _lab_of_floats(self, image: Node, white: int) -> Node:
        """L, a and b are as they are whatever the white, which waits for the way back."""
        if self.to == "lab":
            return image.then(WithWhite(white=1)).then(self).then(_StateWhite(white=white))
        return image.then(_StateWhite(white=1)).then(self).then(WithWhite(white=white))

    @property
    def uses_white(self) -> bool:
        return self.to == "lab" or self.uses_profile

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        alpha = image.alpha or self.to == "rgba"
        colour = None if self.converts else image.colour
        channels = 4 if alpha or image.channels % 2 == 0 else 3
        return image._replace(channels=channels, alpha=alpha, colour=colour)

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        to_rgb, white = self.from_ in _SPACES, float(image.opaque)
        space = self.from_ if to_rgb else self.to
        if space == "rgba":
            opaque = PerChannel(image.type, (image.opaque,))
            return PixelFunction("tone/color_rgba.cl", (opaque,), all_channels=True)
        args: tuple[float, ...] = ()
        defines: dict[str, Define] = {"TO_RGB": to_rgb, "WHITE": f"{white}f"}
        if space == "yuv":
            coding = Coding.of(self.matrix, self.range == "full", image.type, white)
            weights = coding.decoding() if to_rgb else coding.encoding()
            unit = BYTE_UNIT if image.type is U8 else 1
            weights = in_byte_units(weights) if unit > 1 else weights
            args = tuple(map(float, (coding.black, coding.neutral, *weights)))
            defines |= {"UNIT": unit, "CUT": self.truncates}
        return PixelFunction(f"tone/color_{space}.cl", args, defines, all_channels=True)
