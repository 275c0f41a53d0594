"""The options and the factors of a step whose result may have another type."""

from __future__ import annotations

from fractions import Fraction

from clvision.core.image import F32, Kind, PixelType, Spec
from clvision.core.launch import Define
from clvision.core.op import Op
from clvision.core.params import Choice, Type
from clvision.ops.common.exact import Term
from clvision.ops.common.meaning import combined_kind


def retyped(image: Spec, type: PixelType | None) -> Spec:
    """With new values of `type`, or of its own. Only u8 values can index a palette."""
    result = image.retyped(type or image.type)
    loses_palette = image.kind is Kind.INDEXED and result.type is not image.type
    return result._replace(kind=Kind.LABELS) if loses_palette else result


def factors(scale: Fraction) -> tuple[float, float]:
    """What f32 values are multiplied and then divided by, so that 255 × 1/255 is exactly 1."""
    divides = scale.numerator == 1 and scale.denominator < 1 << 24
    return (1.0, float(scale.denominator)) if divides else (float(scale), 1.0)


class Retyping(Op):
    to = Type(None, help="The result's type, if not the first image's.")

    def check(self) -> None:
        super().check()
        if self.to is F32:
            self.refuse("rounding", "overflow", reason="with --to f32")

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        result = retyped(image, self.to)
        return result._replace(kind=combined_kind(result, *operands))


class Overflowing(Op):
    overflow = Choice(
        "saturate",
        ("saturate", "wrap"),
        help="What becomes of an integer result that its type cannot hold.",
    )

    @property
    def wraps(self) -> bool:
        return self.overflow == "wrap"


def float_defines(term: Term, divisor: float, truncates: bool, wraps: bool) -> dict[str, Define]:
    """For floats.cl."""
    return {"TERM": int(term), "DIVIDES": divisor != 1, "TRUNCATE": truncates, "WRAPS": wraps}
