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
    return f"{name}_" if keyword.iskeyword(name) else name


def _class_name(name: str) -> str:
    return name.title().replace("-", "")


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
    step: type[Op] = getattr(module, _class_name(name))
    return step


def summary(name: str) -> str:
    """The first line of a step's docstring, from its source: loading every step would double the
    time of `--help`."""
    path = os.path.join(__path__[0], families()[name], f"{python_name(name)}.py")
    with open(path, encoding="utf-8") as file:
        declaration = file.read().partition(f"\nclass {_class_name(name)}(")[2]
    return declaration.partition('"""')[2].partition("\n")[0]


def everything() -> list[type[Op]]:
    return [step for step in map(find, families()) if step]
