"""The steps, found by name: `fill-holes` is the class of that name in <family>/fill_holes.py.

Modules whose names begin with `_`, and those in common/, serve steps and are none themselves.
"""

from __future__ import annotations

import importlib
import keyword
import os
from functools import cache

from clvision.core.op import Op

FAMILIES = {
    "morphology": "Morphology",
    "filters": "Filters",
    "gradients": "Gradients",
    "threshold": "Threshold",
    "arithmetic": "Arithmetic",
    "tone": "Tone and colour",
    "geometry": "Geometry",
    "features": "Features",
    "regions": "Regions",
    "statistics": "Statistics",
    "frames": "Across frames",
}
ALIASES = {"blur": "gaussian", "convert": "copy"}


def python_name(name: str) -> str:
    name = name.replace("-", "_")
    return name + "_" * keyword.iskeyword(name)


@cache
def families() -> dict[str, str]:
    """Each step's family, by the step's name, without loading any."""
    found = {}
    for family in FAMILIES:
        for file in sorted(os.listdir(os.path.join(__path__[0], family))):
            if file.endswith(".py") and not file.startswith("_"):
                found[file.removesuffix(".py").rstrip("_").replace("_", "-")] = family
    return found


@cache
def find(name: str) -> type[Op] | None:
    name = ALIASES.get(name, name)
    if name not in families():
        return None
    module = importlib.import_module(f"{__name__}.{families()[name]}.{python_name(name)}")
    step: type[Op] = getattr(module, name.title().replace("-", ""))
    return step


def everything() -> list[type[Op]]:
    return [step for step in map(find, families()) if step]
