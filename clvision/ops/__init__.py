"""The steps, found by name: `fill-holes` is the class of that name in <family>/fill_holes.py.

Modules whose names begin with `_`, and those in common/, serve steps and are none themselves.
scripts/generate.py lists the steps in index.tsv, since loading them all would slow `--help`.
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
    "layout": "Layout",
    "features": "Features",
    "regions": "Regions",
    "statistics": "Statistics",
    "frames": "Across frames",
    "alignment": "Aligning and stitching",
}
ALIASES = {"blur": "gaussian", "convert": "copy"}


def python_name(name: str) -> str:
    name = name.replace("-", "_")
    return f"{name}_" if keyword.iskeyword(name) else name


@cache
def _index() -> dict[str, list[str]]:
    with open(os.path.join(__path__[0], "index.tsv"), encoding="utf-8") as file:
        rows = [line.split("\t") for line in file.read().splitlines()]
    return {name: rest for name, *rest in rows}


@cache
def families() -> dict[str, str]:
    """Each step's family, by the step's name."""
    return {name: family for name, (family, _) in _index().items()}


def summary(name: str) -> str:
    """The first line of a step's docstring."""
    return _index()[name][1]


def load(family: str, name: str) -> type[Op]:
    module = importlib.import_module(f"{__name__}.{family}.{python_name(name)}")
    step: type[Op] = getattr(module, name.title().replace("-", ""))
    return step


@cache
def find(name: str) -> type[Op] | None:
    name = ALIASES.get(name, name)
    return load(families()[name], name) if name in families() else None


def everything() -> list[type[Op]]:
    return [step for step in map(find, families()) if step]
