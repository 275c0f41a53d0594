"""What the steps on two operands share: their options, and the choice of a kernel."""

from __future__ import annotations

from fractions import Fraction
from typing import Any, ClassVar

from clvision.core.errors import ImageError
from clvision.core.image import F32, Kind, PixelType, Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp
from clvision.core.op import Operands
from clvision.ops.common.exact import Formula, Linear, Term, exact_function
from clvision.ops.common.fractions import ONE, ZERO, Constants, Exact, Ratio, exact, shown
from clvision.ops.common.meaning import combined_kind, rescaled
from clvision.ops.common.options import Rounded
from clvision.ops.common.retyping import Overflowing, Retyping, factors, float_defines, retyped


class BinaryOp(PixelOp):
    """An op on the image and either a second one or a constant."""

    operands = Operands("The second image.")
    value = Constants(help="A constant instead of a second image: a colour, or numbers.")

    def operand_range(self) -> tuple[int, int]:
        return (1, 1) if self.value is None else (0, 0)

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        self.constants(image)
        result = retyped(image, self.given.get("to"))
        kind = combined_kind(result, *operands, masks_only=self.keeps_labels(*operands))
        return rescaled(result._replace(kind=kind), image, self.gain(image))

    def keeps_labels(self, *operands: Spec) -> bool:
        """Whether different labels stay different, or become 0, if any extra image is a mask."""
        return False

    def gain(self, image: Spec) -> Fraction:
        """What the image's values are multiplied by; 0 if there is no such number."""
        return ONE

    def constants(self, image: Spec) -> tuple[Exact, ...]:
        """One a channel, or none if there is a second image."""
        values: Any = self.value
        if values is None:
            return ()
        return tuple(map(exact, image.per_channel(values, f"{self.name} --value")))

    def pixel(self, image: Spec) -> PerChannel:
        """The constants, which must be values of the image's type."""
        values = self.constants(image)
        for value in values:
            if not _holds(image.type, value):
                raise ImageError(
                    f"{self.name} --value {shown(value)} is not a {image.type} value; give an "
                    f"integer from {image.type.lowest} to {image.type.highest}"
                )
        return PerChannel(image.type, tuple(map(float, values)))


def _holds(type: PixelType, value: Exact) -> bool:
    return type.holds(float(value))


def plain_function(operation: str, *constant: PerChannel) -> PixelFunction:
    """One of the operations of plain.cl, whose operands and result have one type."""
    return PixelFunction("arithmetic/plain.cl", constant, {"OPERATION": f"LOCAL({operation})"})


class Arithmetic(Rounded, BinaryOp, Retyping):
    """Exact for integers, and in f32 once a type or a constant is not an integer."""

    term: ClassVar[Term]
    absolute: ClassVar[bool] = False
    plain: ClassVar[bool] = False
    """Whether plain.cl has it, for one type, unscaled and saturating."""

    @property
    def factor(self) -> Fraction:
        return ONE

    @property
    def wraps(self) -> bool:
        return False

    def linear(self, value: Fraction | None) -> Linear:
        """The result in terms of `term`; or, with a constant, of the first sample."""
        raise NotImplementedError

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        result = super().infer(image, *operands)
        # Two masks that are weighted, or added in a larger type, give more than two values.
        is_graded = operands and (self.gain(image) not in (0, 1) or result.type is not image.type)
        return (
            result._replace(kind=Kind.PICTURE) if is_graded and result.kind is Kind.MASK else result
        )

    def keeps_labels(self, *operands: Spec) -> bool:
        shifts = self.term in (Term.SUM, Term.DIFFERENCE) and not self.absolute
        return shifts and not operands and self.factor == 1

    def gain(self, image: Spec) -> Fraction:
        if self.term not in (Term.PRODUCT, Term.QUOTIENT):
            return self.factor
        [value, *others] = set(self.constants(image)) or [None]
        return self.linear(value).weight if isinstance(value, Fraction) and not others else ZERO

    def function(self, result: Spec, image: Spec, *operands: Spec) -> PixelFunction:
        values = self.constants(image)
        first, second = image.type, operands[0].type if operands else image.type
        finite = [value for value in values if isinstance(value, Fraction)]
        if F32 in (first, second, result.type) or len(finite) < len(values):
            return self._float_function(values, result.type)
        one_type = first is second is result.type and all(_holds(first, v) for v in finite)
        if self.plain and one_type and self.factor == 1 and not self.wraps:
            constant = [PerChannel(first, tuple(map(int, finite)))] if finite else []
            return plain_function(self.name, *constant)
        term = Term.FIRST if finite else self.term
        channels = tuple(map(self.linear, finite)) or (self.linear(None),)
        policies = self.truncates, self.wraps, self.absolute
        return exact_function(Formula(term, channels, first, second, result.type, *policies))

    def _float_function(self, values: tuple[Exact, ...], result: PixelType) -> PixelFunction:
        constant = [PerChannel(F32, tuple(map(float, values)))] if values else []
        if self.term is Term.MIX:
            weights = self.linear(None)
            first, second = float(weights.weight), float(weights.other_weight)
        else:
            first, second = factors(self.factor)
        defines = float_defines(self.term, second, self.truncates, self.wraps)
        defines |= {"ABSOLUTE": self.absolute, "CONSTANT": bool(values)}
        return PixelFunction("arithmetic/floats.cl", (*constant, first, second), defines)


class Scaled(Overflowing, Arithmetic):
    scale = Ratio(ONE, help="A factor for the result, applied before rounding, such as 1/255.")

    @property
    def factor(self) -> Fraction:
        return self.scale
