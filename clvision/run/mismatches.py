"""Where the headers of images that are used together contradict each other."""

from __future__ import annotations

from clvision.core import units
from clvision.core.calibration import lie_apart
from clvision.core.description import Scale
from clvision.core.image import Spec


def in_pair(image: Spec, extra: Spec) -> list[str]:
    """In words, between two images whose pixels and channels are paired by their numbers."""
    if image.sides != extra.sides:
        return []
    names, others = image.channel_names, extra.channel_names
    is_mismatched = {
        "its place on the map": lie_apart(image, extra),
        "the order of its channels": names != others and sorted(names) == sorted(others),
    }
    return [fact for fact, differs in is_mismatched.items() if differs]


def in_sequence(first: Spec, other: Spec) -> list[str]:
    """In words, between the first frames of two files."""
    own = _facts(other)
    return [name for name, fact in _facts(first).items() if fact != own[name]]


def _facts(frame: Spec) -> dict[str, object]:
    stack = frame.stack
    return {
        "pixel size": list(map(_step, frame.grid.scales or ())),
        "spacing of slices": stack and _step(stack.axis("z").scale),
        "spacing of times": stack and _step(stack.axis("t").scale),
        "channel names": frame.channel_names,
    }


def _step(scale: Scale | None) -> str | None:
    """Rounded, since formats store it in different ways."""
    if not scale:
        return None
    if metres := units.factor(scale.unit, "m"):
        return f"{scale.spacing * metres:.5g} m"
    return f"{scale.spacing:.5g} {units.symbol(scale.unit)}"
