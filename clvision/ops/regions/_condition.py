"""A formula over a table's columns, worked out on the host in 64-bit floats."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from clvision.core.lazy import NDArray, np
from clvision.ops.common.formula import Formula, Number, Operation, Tree

# Where NumPy's name is not the formula's.
_NUMPY_NAMES = {
    "+": "add",
    "-": "subtract",
    "*": "multiply",
    "/": "divide",
    "%": "mod",
    "^": "power",
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
    "==": "equal",
    "!=": "not_equal",
    "?": "where",
    "min": "fmin",
    "max": "fmax",
    "and": "logical_and",
    "or": "logical_or",
    "not": "logical_not",
    "clamp": "clip",
}


def columns_in(formula: Formula) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*(each.image for each in formula.samples), *formula.variables]))


def holds(formula: Formula, columns: Mapping[str, NDArray]) -> NDArray:
    """For each row, whether the formula is neither 0 nor NaN."""
    with np.errstate(all="ignore"):
        return np.asarray(abs(_value(formula.trees[0], columns)) > 0)


def _value(tree: Tree, columns: Mapping[str, NDArray]) -> NDArray:
    value: Any
    if isinstance(tree, Number):
        value = tree.value
    elif not isinstance(tree, Operation):
        value = columns[tree[0]]
    else:
        operands = [_value(operand, columns) for operand in tree.operands]
        if tree.name == "round":
            value = np.floor(operands[0] + 0.5)
        else:
            value = getattr(np, _NUMPY_NAMES.get(tree.name, tree.name))(*operands)
    return np.asarray(value, "float64")
