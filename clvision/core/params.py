"""Parameter types. One declaration gives the option, its help, its checks and its Python type.

`convert` takes the option's text or a Python value, and raises ValueError with the cause.
"""

from __future__ import annotations

import math
import numbers as abstract
import os
import re
from collections.abc import Iterable, Sequence
from typing import Any, Generic, Self, TypeVar, overload

from clvision.core.colours import CssColour, colour_in
from clvision.core.image import ALL_TYPES, BY_DTYPE, BY_NAME, MAX_SIDE, PixelType
from clvision.core.lazy import NDArray, np
from clvision.core.numbers import number, numbers, read_rows
from clvision.core.region import BorderSize, Rect

T = TypeVar("T")
Default = TypeVar("Default")
Rows = tuple[tuple[float, ...], ...]

REQUIRED: Any = object()
"""The default of a parameter that must be given."""
# These mean a number of pixels in every step that has them.
_LENGTHS = {
    *("sigma", "sigma_space", "radius", "size", "fit", "fill", "region", "by", "overlap", "length"),
    *("distance", "min_distance", "min_length", "max_gap", "min_area"),
}


class Param(Generic[T]):
    """A parameter of an op, declared as a class attribute."""

    metavar = "TEXT"
    annotation = "str"
    """Its type in the Python function's signature."""
    choices: tuple[str, ...] = ()
    positional = False
    """Whether it is a bare word after the step's name, and not an option."""
    repeats = False
    """Whether the option may be given several times; `convert` then gets a sequence."""
    per_axis = False
    """Whether under `--3d` it may have a length for each of x, y and z."""
    listed_axes: tuple[int, ...] = ()
    """Of a list with commas: the axis along which each length lies, with 0 for x."""

    def __init__(self, default: Any, *, help: str) -> None:
        self.default = default
        self.help = help
        self.name = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, op: None, owner: type) -> Self: ...
    @overload
    def __get__(self, op: object, owner: type) -> T: ...
    def __get__(self, op: object, owner: type) -> Any:
        # A given value is an instance attribute, which hides this descriptor.
        return self if op is None else self.default

    @property
    def option(self) -> str:
        return option_name(self.name)

    @property
    def is_length(self) -> bool:
        """Whether it is in pixels, and so may be given in a calibrated image's unit."""
        return self.name in _LENGTHS

    def convert(self, value: Any) -> T:
        raise NotImplementedError

    def for_volumes(self, value: Any) -> Any:
        """As `convert`, under `--3d`."""
        return self.convert(value)

    def has_depth(self, value: Any) -> bool:
        """Whether what `convert` gave makes sense only under `--3d`."""
        return self.per_axis and isinstance(value, tuple) and len(value) == 3

    def names_file(self, text: str) -> bool:
        """Whether `text` is a path, which in a recipe is relative to the recipe."""
        return False

    def canonical(self, value: Any) -> Any:
        """`value` without whatever has no effect, such as how a file's name was spelt."""
        return value

    def show(self, value: Any) -> str:
        """`value` as it would be typed."""
        return str(value)


def option_name(name: str) -> str:
    return "--" + name.rstrip("_").replace("_", "-")


def parts_of(value: Any) -> list[Any]:
    """The sides of a size: of text such as 640x480, of a sequence, or of one number."""
    if isinstance(value, str):
        return re.split("[xX×]", value)
    return list(value) if isinstance(value, Iterable) else [value]


def real(value: Any) -> float:
    if isinstance(value, str):
        return number(value)
    if isinstance(value, bool) or not isinstance(value, abstract.Real):
        raise ValueError(f"{value!r} is not a number")
    return int(value) if isinstance(value, abstract.Integral) else float(value)


def reals(value: Any) -> tuple[float, ...]:
    if isinstance(value, str):
        return numbers(value)
    return tuple(map(real, value)) if isinstance(value, Iterable) else (real(value),)


def integer(value: Any, low: float = -math.inf, high: float = math.inf) -> int:
    result = real(value)
    if not math.isfinite(result) or result != int(result):
        raise ValueError(f"{value} is not an integer")
    return int(within(int(result), low, high))


def within(value: float, low: float, high: float) -> float:
    if value < low:
        raise ValueError(f"{value} must be at least {low}")
    if value > high:
        raise ValueError(f"{value} must be at most {high}")
    return value


class Flag(Param[bool]):
    annotation = "bool"

    def __init__(self, *, help: str) -> None:
        super().__init__(False, help=help)

    def convert(self, value: Any) -> bool:
        if value not in (True, False):
            raise ValueError(f"{value!r} is neither True nor False")
        return bool(value)


class OperandOption(Flag):
    """Another option than `--with` for an extra image. The op sees only that it was used.

    In Python it may also be True, with the image among the operands.
    """

    metavar = "X"

    def names_file(self, text: str) -> bool:
        return True


class Integer(Param[int | Default]):
    metavar = "N"
    annotation = "int"

    def __init__(
        self, default: Default, *, help: str, low: int = 0, high: int = 2**31 - 1, odd: bool = False
    ) -> None:
        super().__init__(default, help=help)
        self.low, self.high, self.odd = low, high, odd

    def convert(self, value: Any) -> int:
        result = integer(value, self.low, self.high)
        if self.odd and result % 2 == 0:
            raise ValueError(f"{result} is not odd")
        return result


class Bounded(Param[T]):
    """A finite number; with `positive`, above 0."""

    def __init__(
        self,
        default: Any,
        *,
        help: str,
        low: float = -math.inf,
        high: float = math.inf,
        positive: bool = False,
    ) -> None:
        super().__init__(default, help=help)
        self.low, self.high, self.positive = low, high, positive

    def checked(self, result: float, given: Any) -> float:
        if not math.isfinite(result):
            raise ValueError(f"{given} is not a finite number")
        if self.positive and result <= 0:
            raise ValueError(f"{given} must be above 0")
        return within(result, self.low, self.high)


class Number(Bounded[float | Default]):
    metavar = "X"
    annotation = "float"

    def __init__(self, default: Default, *, help: str, **bounds: Any) -> None:
        super().__init__(default, help=help, **bounds)

    def convert(self, value: Any) -> float:
        return self.checked(real(value), value)


class Choice(Param[str | Default]):
    def __init__(self, default: Default, choices: Sequence[str], *, help: str) -> None:
        super().__init__(default, help=help)
        self.choices = tuple(choices)
        self.metavar = "|".join(choices)
        self.annotation = "Literal[" + ", ".join(f'"{choice}"' for choice in choices) + "]"

    def convert(self, value: Any) -> str:
        if not isinstance(value, str) or value.lower() not in self.choices:
            raise ValueError(f"{value!r} is not one of {', '.join(self.choices)}")
        return value.lower()


class Type(Param[PixelType | Default]):
    annotation = "DTypeLike"

    def __init__(
        self, default: Default, types: Sequence[PixelType] = ALL_TYPES, *, help: str
    ) -> None:
        super().__init__(default, help=help)
        self.choices = tuple(type.name for type in types)
        self.metavar = "|".join(self.choices)

    def convert(self, value: Any) -> PixelType:
        if not isinstance(value, str | PixelType):
            value = np.dtype(value).name
        found = BY_NAME.get(str(value)) or BY_DTYPE.get(str(value))
        if found is None or found.name not in self.choices:
            raise ValueError(f"{value!r} is not one of {', '.join(self.choices)}")
        return found


class Values(Param[tuple[float, ...] | Default]):
    """One number, or one a channel."""

    metavar = "V[,V...]"
    annotation = "float | Sequence[float]"

    def __init__(self, default: Default, *, help: str) -> None:
        super().__init__(default, help=help)

    def convert(self, value: Any) -> tuple[float, ...]:
        values = reals(value)
        if not 1 <= len(values) <= 4:
            raise ValueError("give one number, or one a channel")
        return values

    def show(self, value: Any) -> str:
        return ",".join(map(str, value))


class Pixel(Values[Default]):
    """A `PixelValue`: numbers, or a colour."""

    metavar = "COLOR|V[,V...]"
    annotation = "str | float | Sequence[float]"

    def convert(self, value: Any) -> tuple[float, ...]:
        return colour_in(value) or super().convert(value)

    def canonical(self, value: Any) -> Any:
        return str(value) if isinstance(value, CssColour) else value

    def show(self, value: Any) -> str:
        return str(value) if isinstance(value, CssColour) else super().show(value)


class Size(Param[tuple[int, int] | Default]):
    """(width, height); one number is a square."""

    metavar = "N|WxH"
    annotation = "int | tuple[int, int]"

    def __init__(
        self, default: Default, *, help: str, high: int = MAX_SIDE, odd: bool = False
    ) -> None:
        super().__init__(default, help=help)
        self.high, self.odd = high, odd

    def convert(self, value: Any) -> tuple[int, int]:
        sides = parts_of(value) if isinstance(value, str) else reals(value)
        if len(sides) not in (1, 2) or "" in sides:
            raise ValueError(f"{value!r} is not a size such as 5 or 40x3")
        width, height = integer(sides[0], 1, self.high), integer(sides[-1], 1, self.high)
        if self.odd and not width % 2 == height % 2 == 1:
            raise ValueError(f"{value} is not odd")
        return width, height

    def show(self, value: Any) -> str:
        return str(value[0]) if value[0] == value[1] else f"{value[0]}x{value[1]}"


class Region(Param[Rect | Default]):
    """WxH+X+Y; in Python, (left, top, width, height)."""

    metavar = "WxH+X+Y"
    annotation = "str | tuple[int, int, int, int]"

    def __init__(self, default: Default, *, help: str) -> None:
        super().__init__(default, help=help)

    def convert(self, value: Any) -> Rect:
        if isinstance(value, str):
            match = re.fullmatch(r"(\d+)[xX×](\d+)\+(\d+)\+(\d+)", value)
            if not match:
                raise ValueError(f"{value!r} is not a region such as 640x480+10+20")
            value = match[3], match[4], match[1], match[2]
        if len(sides := reals(value)) != 4:
            raise ValueError(f"{value!r} is not (left, top, width, height)")
        return Rect(*(integer(side, n // 2, MAX_SIDE) for n, side in enumerate(sides)))


class Sides(Param[BorderSize | Default]):
    metavar = "ALL|V,H|T,R,B,L"
    annotation = "int | Sequence[int]"

    def __init__(self, default: Default, *, help: str, high: int = MAX_SIDE) -> None:
        super().__init__(default, help=help)
        self.high = high

    def convert(self, value: Any) -> BorderSize:
        return BorderSize.of(*(integer(side, 0, self.high) for side in reals(value)))

    def show(self, value: Any) -> str:
        return str(value.top) if value.uniform else ",".join(map(str, value))


class Matrix(Param[Rows | Default]):
    """Rows of finite numbers, all of one length: `1,2/3,4`, or a text file with a row a line."""

    metavar = "A,B/C,D|FILE"
    annotation = "str | PathLike[str] | ArrayLike"

    def __init__(self, default: Default, *, help: str) -> None:
        super().__init__(default, help=help)

    def names_file(self, text: str) -> bool:
        return not re.fullmatch(r"([-+\d.,;/\s]|(?<=[\d.])[eE])*", text)

    def rows(self, value: Any) -> Rows:
        if isinstance(value, str) and not self.names_file(value):
            return tuple(numbers(row) for row in value.split("/"))
        if isinstance(value, str | os.PathLike):
            return read_rows(os.fspath(value))
        rows = list(value)
        nested = any(isinstance(row, Iterable) for row in rows)
        return tuple(map(reals, rows)) if nested else (reals(rows),)

    def convert(self, value: Any) -> Rows:
        rows = self.rows(value)
        if not rows or not rows[0]:
            raise ValueError("it holds no numbers")
        for index, row in enumerate(rows, 1):
            if len(row) != len(rows[0]):
                raise ValueError(f"row {index} has {len(row)} numbers but row 1 has {len(rows[0])}")
            if not all(map(math.isfinite, row)):
                raise ValueError(f"row {index} has a number that is not finite")
        return rows

    def show(self, value: Any) -> str:
        if len(value) * len(value[0]) > 49:
            return f"({len(value[0])}x{len(value)} numbers)"
        return "/".join(",".join(map(str, row)) for row in value)


class Picture(Param[NDArray | Default]):
    """A small image that the host needs, such as a window's shape, as (height, width, channels).

    Whoever builds the op has read the file's frames by the time that `convert` sees the value.
    """

    metavar = "FILE"
    annotation = "str | PathLike[str] | ArrayLike"

    def __init__(self, default: Default, *, help: str) -> None:
        super().__init__(default, help=help)

    def names_file(self, text: str) -> bool:
        return True

    def convert(self, value: Any) -> NDArray:
        array = np.array(value)
        if array.ndim not in (2, 3, 4) or not array.size or array.dtype.kind not in "buif":
            raise ValueError("it is not a picture")
        return array[0] if array.ndim == 4 and len(array) == 1 else np.atleast_3d(array)

    def for_volumes(self, value: Any) -> NDArray:
        """As (depth, height, width, channels)."""
        array = np.array(value)
        return array if array.ndim == 4 else array.reshape(-1, *array.shape[-2:], 1)

    def has_depth(self, value: Any) -> bool:
        return bool(value.ndim == 4 or value.shape[2] > 4)

    def show(self, value: Any) -> str:
        return f"({'x'.join(map(str, value.shape[-2::-1]))} picture)"


class Given(Param[T]):
    """A value that one op hands to an op of its own making, taken as it is."""

    def __init__(self, default: Any = REQUIRED) -> None:
        super().__init__(default, help="")

    def convert(self, value: Any) -> Any:
        return value

    def show(self, value: Any) -> str:
        return "(array)" if hasattr(value, "shape") else str(value)
