"""The options of `detect` that are given once for each model."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import Any, NamedTuple

from clvision.core.lazy import NDArray, np
from clvision.core.numbers import read_rows
from clvision.core.params import REQUIRED, Param, Size

_SIZE = Size(None, help="")


class Model(NamedTuple):
    name: str
    values: NDArray
    """The weights, and then the bias."""


class Models(Param[tuple[Model, ...]]):
    """Text files of numbers, laid out in any way, or arrays."""

    metavar = "FILE"
    annotation = "str | PathLike[str] | ArrayLike | Sequence[str | PathLike[str] | ArrayLike]"
    repeats = True

    def __init__(self, *, help: str) -> None:
        super().__init__(REQUIRED, help=help)

    def names_file(self, text: str) -> bool:
        return True

    def convert(self, value: Any) -> tuple[Model, ...]:
        listed = [value] if isinstance(value, str | os.PathLike) else list(value)
        if not any(isinstance(item, Iterable | os.PathLike) for item in listed):
            listed = [listed]
        return tuple(_model(item, index) for index, item in enumerate(listed))

    def canonical(self, value: Any) -> Any:
        return [model.values for model in value]

    def show(self, value: Any) -> str:
        return f" {self.option} ".join(model.name for model in value)


def _model(source: Any, index: int) -> Model:
    name = f"(array {index})"
    if isinstance(source, str | os.PathLike):
        name = os.fspath(source)
        source = [number for row in read_rows(name) for number in row]
    values = np.array(source, "float64").ravel()
    if not (np.abs(values) <= np.finfo("float32").max).all():
        raise ValueError(f"{name} has a number that is not finite, or is too large")
    return Model(name, values.astype("float32"))


class Sizes(Param[tuple[tuple[int, int], ...]]):
    """As `Size`, or several. In Python, two bare numbers are one width and height."""

    metavar = Size.metavar
    annotation = "int | tuple[int, int] | Sequence[tuple[int, int]]"
    repeats = True

    def convert(self, value: Any) -> tuple[tuple[int, int], ...]:
        is_list = isinstance(value, Iterable) and not isinstance(value, str)
        several = is_list and any(isinstance(item, Iterable) for item in value)
        return tuple(map(_SIZE.convert, value if several else [value]))

    def show(self, value: Any) -> str:
        return f" {self.option} ".join(map(_SIZE.show, value))
