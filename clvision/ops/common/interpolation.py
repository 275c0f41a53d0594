"""What every step that interpolates has in common."""

from __future__ import annotations

from clvision.core.errors import ImageError
from clvision.core.image import FILTER_TYPES, Kind, Spec
from clvision.core.op import Op


def chosen(op: Op, image: Spec, default: str) -> str:
    """The step's `--interpolation`, else its default, which for classes is nearest."""
    name: str = op.given.get("interpolation", "nearest" if image.kind.is_classes else default)
    if name != "nearest" and image.kind.is_classes:
        what = "palette indices" if image.kind is Kind.INDEXED else "labels"
        raise ImageError(
            f"{op.name} --interpolation {name} would invent classes between the {what}; "
            "leave the option out, or give nearest"
        )
    if name != "nearest" and image.type not in FILTER_TYPES:
        raise ImageError(
            f"{op.name} cannot average {image.type} values without losing digits; "
            "give --interpolation nearest, or put `depth --to f32` before it"
        )
    return name


def rounding_bias(image: Spec, truncates: bool) -> float:
    """What kernels add before they drop the fraction.

    For u8 it has a little more than the weights' rounding can lose, so that an exact half, or under
    `truncate` an exact integer, does not fall short.
    """
    return (0.0 if truncates else 0.5) + (2.0**-12 if image.type.size == 1 else 0.0)
