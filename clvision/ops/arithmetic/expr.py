from __future__ import annotations

from clvision.core.axes import StackAxis
from clvision.core.errors import ImageError, UsageError
from clvision.core.image import Kind, Spec
from clvision.core.kinds import PixelFunction, PixelOp
from clvision.core.op import Alpha, Node, Operands, Planes
from clvision.core.params import REQUIRED
from clvision.ops.arithmetic._formula_kernel import formula_function
from clvision.ops.arithmetic._formula_planes import for_channel
from clvision.ops.common.alpha import AttachAlpha
from clvision.ops.common.formula import ALPHA, FormulaText, possible_values
from clvision.ops.common.options import Rounded
from clvision.ops.common.planes import on_axis
from clvision.ops.common.retyping import Retyping
from clvision.ops.tone.channel import interleaved

_OWN_NAMES = ("v", "v2", "v3", "v4", "v5")


class Expr(Rounded, Retyping, PixelOp):
    """Compute each sample from a formula.

    `v` is the current image's sample, `v2` to `v5` those of the `--with` images, and any other
    name that of an image named by `as`. `v.r`, `v.g`, `v.b`, `v.a` and `v[0]` pick a channel,
    however many the file has and however it stores them.
    `x`, `y` and `c` are the column, row and channel; there are also `width`, `height`, `white`
    and `pi`. Formulas with commas between them give a channel each. Alpha passes through unless
    it has a formula too.

    The operators are `+ - * / % ^`, comparisons, `and`, `or`, `not` and `?:`. The functions are
    abs, floor, ceil, round, trunc, sqrt, isnan, exp, log, log2, log10, sin, cos, pow, atan2,
    hypot, min, max and clamp. All arithmetic is in f32, so 1 / 0 is infinite. For an integer
    type the result is then rounded and saturated, and NaN becomes 0.
    """

    example = "expr 'v * (1 - (hypot(x - width/2, y - height/2) / 420)^2)' scene.png out.png"
    erases = True
    alpha = Alpha.CHANNEL
    operands = Operands(
        "The images that the formula calls v2 to v5.", least=0, most=4, any_channels=True
    )
    formula = FormulaText(REQUIRED, help="The formula, in quotes.")

    def check(self) -> None:
        super().check()
        if len(self._names()) > len(_OWN_NAMES):
            raise UsageError(f"expr reads at most {len(_OWN_NAMES)} images; split the formula up")

    def operand_range(self) -> tuple[int, int]:
        used = {sample.image for sample in self.formula.samples}
        count = max(n for n, name in enumerate(_OWN_NAMES) if name in used or not n)
        return count, count

    def named_images(self) -> tuple[str, ...]:
        names = dict.fromkeys(sample.image for sample in self.formula.samples)
        return tuple(name for name in names if name not in _OWN_NAMES)

    def _names(self) -> tuple[str, ...]:
        """Of the op's inputs, in order."""
        return *_OWN_NAMES[: 1 + self.operand_range()[0]], *self.named_images()

    def _sets_alpha(self, image: Spec) -> bool:
        return image.alpha and len(self.formula.trees) in (image.channels, 4)

    @property
    def reads_channels(self) -> bool:
        formula = self.formula
        picks = any(sample.channel is not None for sample in formula.samples)
        return picks or len(formula.trees) > 1 or "c" in formula.variables

    def compose_planes(self, image: Planes, *operands: Planes) -> Planes | None:
        images, formula = dict(zip(self._names(), (image, *operands), strict=True)), self.formula
        stack = max(images.values(), key=len)[0].spec.stack
        if not stack or all(len(each) == 1 for each in images.values()):
            return None
        read_entirely = [images[name] for name, channel in formula.samples if channel is None]
        if "c" in formula.variables:
            read_entirely.append(image)
        count = max(map(len, read_entirely), default=1)
        axis = stack.axis("c")
        if len(formula.trees) > 1 or count != axis.length:
            axis = StackAxis("c", len(formula.trees))
        planes = []
        for channel in range(axis.length):
            own, inputs = for_channel(formula, channel, images, _OWN_NAMES)
            planes.append(inputs[0].then_as_step(self.replace(formula=own), *inputs[1:]))
        if len(formula.trees) > 1:
            planes, axis = [interleaved(planes)], StackAxis("c")
        return on_axis(planes, axis, stack.style)

    def compose(self, image: Node, *operands: Node) -> Node | None:
        if not image.spec.alpha or self._sets_alpha(image.spec):
            return None
        return image.then(_Colour.like(self), *operands).then(AttachAlpha(), image)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        images = dict(zip(self._names(), (image, *operands), strict=True))
        channels, alpha = self._channels(images), self._sets_alpha(image)
        for name, channel in self.formula.samples:
            spec = images[name]
            if channel == ALPHA and not spec.alpha:
                raise ImageError(f"expr reads {name}.a, but {name} has no alpha")
            if channel is not None and channel >= spec.channels:
                raise ImageError(f"expr reads channel {channel} of {name}, which is {spec}")
            fits = _colours(spec) == 1 or (spec.channels if alpha else _colours(spec)) == channels
            if channel is None and not fits:
                raise ImageError(
                    f"expr gives {channels} channels but {name} has {spec.channels}; "
                    f"say which to read, as in {name}[0]"
                )
        result = super().infer(image, *operands)._replace(channels=channels, alpha=alpha)
        if result.kind in (Kind.MASK, Kind.CLASSES):
            result = result._replace(kind=self._kind(result.kind))
        if channels - alpha == _colours(image):
            return result
        return result._replace(kind=Kind.PICTURE, colour=None)

    def _kind(self, of_operands: Kind) -> Kind:
        outcomes = [possible_values(tree) for tree in self.formula.trees]
        if all(values is not None and len(values - {0}) <= 1 for values in outcomes):
            return Kind.MASK
        varies = {"x", "y"} & {*self.formula.variables} or len(self._names()) > 1
        return Kind.PICTURE if varies and of_operands is Kind.MASK else of_operands

    def _channels(self, images: dict[str, Spec]) -> int:
        """One formula gives as many as the images that it reads without picking a channel."""
        formula = self.formula
        if len(formula.trees) > 1:
            return len(formula.trees)
        read_entirely = [name for name, channel in formula.samples if channel is None]
        if "c" in formula.variables or not formula.samples:
            read_entirely.append("v")
        channels = max((_colours(images[name]) for name in read_entirely), default=1)
        if channels == 4 and images["v"].alpha:
            raise ImageError("expr cannot add alpha to 4 channels; give a formula for each")
        return channels

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        images = dict(zip(self._names(), (image, *operands), strict=True))
        return formula_function(self.formula, images, result, self.truncates)


class _Colour(Expr):
    """The channels that have formulas, without the image's alpha."""

    name = "expr"

    def compose(self, image: Node, *operands: Node) -> None:
        return None


def _colours(image: Spec) -> int:
    return image.channels - image.alpha
