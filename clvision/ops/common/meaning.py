"""What the values of an arithmetic result still mean: their kind, and their white."""

from __future__ import annotations

from fractions import Fraction

from clvision.core.image import Kind, Spec


def combined_kind(image: Spec, *operands: Spec, masks_only: bool = False) -> Kind:
    """Of values computed from these images.

    With `masks_only`, an extra mask can do no more than blank some of the first image's values.
    """
    others = {other.kind for other in operands}
    if image.kind is Kind.LABELS:
        return Kind.LABELS if masks_only and others <= {Kind.MASK} else Kind.CLASSES
    if image.kind is not Kind.MASK or others <= {Kind.MASK}:
        return image.kind
    return Kind.CLASSES if any(kind.is_classes for kind in others) else Kind.PICTURE


def rescaled(result: Spec, image: Spec, factor: Fraction) -> Spec:
    """`result`, whose values are those of `image` times `factor`, with the white that follows."""
    if not result.type.is_float or image.white_is_unknown:
        return result
    if factor == 1:
        same = image.converted(result.type)
        return result._replace(maximum=same.maximum, white_is_unknown=same.white_is_unknown)
    return result.with_own_white(result.type) if factor * int(image.white) == 1 else result


def with_range_of(image: Spec, other: Spec) -> Spec:
    """`image` with the sample type and the white of `other`."""
    return image._replace(
        type=other.type, maximum=other.maximum, white_is_unknown=other.white_is_unknown
    )
