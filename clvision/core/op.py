"""What every op declares. `kinds.py` has the classes that ops derive from."""

from __future__ import annotations

import enum
import re
from collections.abc import Hashable, Mapping
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple, Protocol, Self

from clvision.core import units
from clvision.core.errors import UsageError
from clvision.core.image import ALL_TYPES, Kind, PixelType, Spec
from clvision.core.lengths import lengths
from clvision.core.params import REQUIRED, Flag, Given, Param, option_name, parts_of


class Alpha(enum.Enum):
    """What the planner does with an alpha channel."""

    PASS = "The op sees colour alone; a picture gets its alpha back, a mask or table does not."
    CHANNEL = "The op sees alpha as the last channel."
    WEIGHT = "The op sees f32 colour times alpha, and alpha; the result is divided again."


class Operands(NamedTuple):
    """The images that an op takes through `--with`."""

    help: str
    least: int = 1
    most: int = 1
    as_paths: bool = True
    """Whether a lone step also takes them as paths after the first."""
    any_size: bool = False
    any_channels: bool = False
    option: str = "with"
    """The option's name, where a step has a better one. Python then takes it as a keyword too."""
    columns: tuple[str, ...] = ()
    """If it takes a table and no image: the columns that it looks at."""
    only_measured: bool = False
    """Whether the op takes only statistics of them, which pass over NaN and so over nodata."""


class Builder(Protocol):
    specs: list[Spec]

    def add(self, op: Op, image: Node, *operands: Node) -> Node: ...

    def add_around_nodata(self, op: Op, image: Node, *operands: Node) -> Node: ...

    def notice(self, text: str) -> None: ...


class Node(NamedTuple):
    """An image in a graph that is being built: `compose` gets these, and gives one."""

    builder: Builder
    number: int

    @property
    def spec(self) -> Spec:
        return self.builder.specs[self.number]

    def then(self, op: Op, *operands: Node) -> Node:
        """The result of `op` on this image."""
        return self.builder.add(op, self, *operands)

    def then_as_step(self, op: Op, *operands: Node) -> Node:
        """As `then`, with the rule for nodata, which `compose_planes` must ask for."""
        return self.builder.add_around_nodata(op, self, *operands)

    def notice(self, text: str) -> None:
        """Tell the user. A kept plan repeats it, so it must follow from `form` or `size_key`."""
        self.builder.notice(text)


Planes = tuple[Node, ...]
"""An image's channels, if its file keeps them as planes; otherwise just the image."""


class Op:
    """A step and its parameters.

    The docstring's first line is the step's summary and the rest its exact definition.
    Parameters are `Param` class attributes. An op is a value: nothing changes it once made.
    """

    name: ClassVar[str]
    params: ClassVar[dict[str, Param[Any]]]
    example: ClassVar[str] = ""
    """The words after `clvision`, runnable in sample_images/."""
    types: ClassVar[tuple[PixelType, ...]] = ALL_TYPES
    operands: ClassVar[Operands | None] = None
    takes_volumes: ClassVar[bool] = False
    """Whether it works under `--3d`."""
    mixes_channels: ClassVar[bool] = False
    """Whether each channel of a pixel's result may depend on all of the pixel's colour."""
    erases: ClassVar[bool] = False
    """Whether a 0 that it gives may stand for false or for nothing, and not for an amount."""
    typed: Mapping[str, Any] = MappingProxyType({})
    """The options as they came, since `--3d` reads some of them otherwise."""
    option_files: tuple[str, ...] = ()
    """Those that its options were read from."""
    measured: Mapping[str, str] = MappingProxyType({})
    """The options that were given with a unit. Until `in_pixels`, their values are stand-ins."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "name" not in vars(cls):
            cls.name = re.sub(r"(?<!^)(?=[A-Z])", "-", cls.__name__).lower()
        cls.params = {
            name: param
            for base in reversed(cls.__mro__)
            for name, param in vars(base).items()
            if isinstance(param, Param)
        }

    def __init__(self, **values: Any) -> None:
        self.given: dict[str, Any] = {}
        self.typed = values
        for name, value in values.items():
            param = self.params.get(name)
            if param is None:
                raise UsageError(f"{self.name} has no option {option_name(name)}")
            if value is None or (value is False and isinstance(param, Flag)):
                continue
            if isinstance(value, str) and param.is_length and units.has_unit(value):
                self.measured = {**self.measured, name: value}
                value = values[name] = units.with_pixels(value, lambda index, *_: 3 + 2 * index)
            try:
                self.given[name] = param.convert(value)
            except (ValueError, TypeError, OverflowError) as error:
                raise UsageError(f"{self.name} {param.option}: {error}") from None
        vars(self).update(self.given)
        for name, param in self.params.items():
            if param.default is REQUIRED and name not in self.given:
                wanted = param.metavar if param.positional else f"{param.option} {param.metavar}"
                raise UsageError(f"{self.name} needs {wanted}")
        self.check()

    def check(self) -> None:
        """Raise UsageError if the options do not go together. Overrides call `super()`."""

    def for_volumes(self) -> Self:
        """The step as `--3d` reads it. Raises UsageError if it cannot be done so."""
        if not self.takes_volumes:
            raise UsageError(
                f"{self.name} does not work on volumes; run it without --3d, "
                "and it takes each slice alone"
            )
        if self.given.get("border") == "undefined":
            raise UsageError(f"{self.name} --border undefined does not work with --3d")
        values = {}
        for name in self.given.keys() & self.typed.keys():
            try:
                values[name] = self.params[name].for_volumes(self.typed[name])
            except ValueError as error:
                option = self.params[name].option
                raise UsageError(f"{self.name} {option}, with --3d: {error}") from None
        op = self.with_values({**self.given, **values})
        op.typed, op.measured, op.option_files = self.typed, {**self.measured}, self.option_files
        op.check()
        return op

    def check_flat(self) -> None:
        """Raise UsageError if an option is only for volumes."""
        for name, value in self.given.items():
            if (param := self.params[name]).has_depth(value):
                shown = self._shown(name)
                raise UsageError(f"{self.name} {param.option} {shown} is for volumes; add --3d")

    def exclusive(self, *names: str) -> None:
        """Allow at most one of these options."""
        used = [option_name(name) for name in names if name in self.given]
        if len(used) > 1:
            raise UsageError(f"{self.name} takes {used[0]} or {used[1]}, not both")

    def refuse(self, *names: str, reason: str) -> None:
        """Allow none of these options; `reason` ends the sentence "... has no use"."""
        for name in names:
            if name in self.given:
                raise UsageError(f"{self.name} {option_name(name)} has no use {reason}")

    @property
    def alpha(self) -> Alpha:
        return Alpha.PASS

    @property
    def one_channel(self) -> bool:
        """Whether colour input is first reduced to its luma."""
        return False

    @property
    def averages(self) -> bool:
        """Whether it makes values between the input's, which labels and indices refuse."""
        return self.alpha is Alpha.WEIGHT

    @property
    def overshoots(self) -> bool:
        """Whether it can make a value above its input's highest, as sharp resampling does."""
        return False

    @property
    def uses_white(self) -> bool:
        """Whether its result is useless if the image's white is not what it is taken for."""
        return False

    @property
    def moves_pixels(self) -> bool:
        """Whether this is geometry, which refuses `--roi` and a partly valid image."""
        return False

    @property
    def reads_channels(self) -> bool:
        """Whether it needs all of an image's channels at once, even if they are planes."""
        return False

    @property
    def effort(self) -> float:
        """Roughly, the nanoseconds that one core takes for a sample. `--device auto` goes by it."""
        return 1

    @property
    def gives(self) -> Kind | None:
        """What the result's values mean, if not what the input's do."""
        return None

    def operand_range(self) -> tuple[int, int]:
        """The least and most `--with` images, given the options."""
        return (self.operands.least, self.operands.most) if self.operands else (0, 0)

    def named_images(self) -> tuple[str, ...]:
        """Images that the options call by name; they follow the `--with` images."""
        return ()

    def compose(self, image: Node, *operands: Node) -> Node | None:
        """The result in terms of other ops (`image.then(...)`), or None to run this one."""
        return None

    def compose_volume(self, image: Node, *operands: Node) -> Node | None:
        """As `compose`, for a volume."""
        return self.compose(image, *operands)

    def compose_planes(self, image: Planes, *operands: Planes) -> Planes | None:
        """With `reads_channels`: the result's planes, or None to take each plane alone."""
        return None

    def nodata(self, image: Spec) -> float | None:
        """What marks the result's missing pixels, if the op itself sees to those."""
        return image.nodata if self.moves_pixels and not self.averages else None

    def size_key(self, image: Spec, *operands: Spec) -> Hashable:
        """All that `compose` takes from its inputs beyond their `form`: their sizes, as a rule.

        A plan serves images of other sizes and metadata as long as this stays the same.
        """
        is_geometry = self.moves_pixels or (self.operands and self.operands.any_size)
        composes = type(self).compose is not Op.compose
        return tuple(each.rect for each in (image, *operands)) if is_geometry and composes else None

    def infer(self, image: Spec, *operands: Spec) -> Spec:
        """The result's description. Raise ImageError for an input that will not do."""
        return image

    def least_size(self, image: Spec) -> tuple[int, int] | None:
        """As a first step: how small `image` may be decoded. It then has a `drafted_from`."""
        return None

    def replace(self, **values: Any) -> Self:
        """A copy with other values, which must need no conversion; None unsets one."""
        op = self.with_values({**self.given, **values})
        op.typed = {name: value for name, value in self.typed.items() if name not in values}
        op.option_files = self.option_files
        if self.measured:
            op.measured = {name: text for name, text in self.measured.items() if name not in values}
        return op

    @classmethod
    def like(cls, other: Op, **values: Any) -> Self:
        """An op with those of `other`'s given options that it shares, and `values`."""
        shared = {name: value for name, value in other.given.items() if name in cls.params}
        return cls.with_values({**shared, **values})

    @classmethod
    def with_values(cls, values: dict[str, Any]) -> Self:
        op = cls.__new__(cls)
        op.given = {name: value for name, value in values.items() if value is not None}
        vars(op).update(op.given)
        return op

    def __str__(self) -> str:
        words = [self.name]
        for name, value in self.given.items():
            param = self.params[name]
            if isinstance(param, Given):
                continue  # it is no option, and means nothing to a user
            if not param.positional and value is not False:
                words.append(param.option)
            if not isinstance(param, Flag):
                words.append(self._shown(name))
        return " ".join(words)

    def _shown(self, name: str) -> str:
        """An option's value, as text that means the same with `--3d` and without."""
        param, typed = self.params[name], self.typed.get(name)
        if name in self.measured:
            return self.measured[name]
        # One length reaches along z too and several may not, so they stay as many as they were.
        if typed is not None and param.listed_axes:
            return ",".join(map(str, lengths(typed)))
        if typed is not None and param.per_axis:
            return "x".join("" if part is None else str(part) for part in parts_of(typed))
        return param.show(self.given[name])

    def __repr__(self) -> str:
        return f"<{self}>"


class ForStep(Op):
    """What runs in a step's place. Users see the step's own name."""

    step: Given[Any] = Given()

    @property
    def name(self) -> str:  # type: ignore[override]
        return str(self.step.name)

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        del cls.name

    def __str__(self) -> str:
        return str(self.step)
