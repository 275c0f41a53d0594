"""Writes the one kernel that runs a stage of per-pixel functions.

Each function's result has its own type, so every rounding and saturation stays where it was.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from clvision import kernels
from clvision.core.image import S32, PixelType, Spec
from clvision.core.kinds import PerChannel, PixelFunction, PixelOp
from clvision.core.launch import Define, Scalar, Source
from clvision.core.lazy import NDArray, np
from clvision.core.op import Op
from clvision.core.view import Array
from clvision.plan.fuse import Stage
from clvision.plan.graph import Graph

_SCALAR_NAMES = {"i": "s", "u": "u", "f": "f"}


class Value(NamedTuple):
    type: PixelType
    channels: int


class Parameter(NamedTuple):
    type: str
    form: str
    """scalar, array, or vector (a constant for each channel)."""
    copies: int = 1


class Call(NamedTuple):
    """A function, without the values of its arguments."""

    source: str | Source
    defines: tuple[tuple[str, Define], ...]
    all_channels: bool
    position: bool
    operands: tuple[int, ...]
    """Indices among the stage's values: its inputs, then each call's result."""
    parameters: tuple[Parameter, ...]


class PixelKernel(NamedTuple):
    """Work `pixels` with the result, the inputs, the first pixel's x and y, and `args`."""

    source: Source
    narrowest: PixelType
    """The type that sets LANES on a CPU."""
    flat: bool
    """Whether the channels count as one wider row; if not, a vector holds pixels."""
    args: tuple[Scalar | NDArray | Array | int | float, ...]


def pixel_kernel(graph: Graph, stage: Stage, decisions: Mapping[int, Op]) -> PixelKernel:
    """A survey's place is taken by the op that it has decided on."""
    numbers, steps = stage.images + stage.members, []
    for member in stage.members:
        _, op, images, data, *_ = graph.operations[member]
        steps.append((decisions[data[0]] if data else op, tuple(map(numbers.index, images))))
    return _for_steps(tuple([graph.specs[number] for number in numbers]), tuple(steps))


@lru_cache(maxsize=32)
def _for_steps(
    specs: tuple[Spec, ...], steps: tuple[tuple[Op, tuple[int, ...]], ...]
) -> PixelKernel:
    """Kept, since the frames and files of a run tend to be alike."""
    calls = []
    args: list[Scalar | NDArray | Array | int | float] = []
    for result, (op, operands) in zip(specs[-len(steps) :], steps, strict=True):
        assert isinstance(op, PixelOp)
        function = op.function(result, *(specs[index] for index in operands))
        how = tuple(function.defines.items()), function.all_channels, function.position
        calls.append(Call(function.source, *how, operands, tuple(_parameters(function, args))))
    values = tuple(Value(spec.type, spec.channels) for spec in specs)
    return PixelKernel(*_write(values, tuple(calls)), tuple(args))


def _parameters(
    function: PixelFunction, args: list[Scalar | NDArray | Array | int | float]
) -> Iterator[Parameter]:
    """Each argument's declaration; its values go into `args`."""
    for arg in function.args:
        if isinstance(arg, PerChannel):
            same = len(set(map(repr, arg.values))) == 1
            values = arg.values[:1] if same else arg.values
            args += [Scalar(arg.type, value) for value in values]
            yield Parameter(arg.type.name, "vector", len(values))
            continue
        args.append(arg)
        if isinstance(arg, Scalar):
            yield Parameter(arg.type.name, "scalar")
        elif isinstance(arg, int | float):
            yield Parameter(S32.name if isinstance(arg, int) else "f32", "scalar")
        else:
            dtype = np.dtype(arg.dtype)
            yield Parameter(f"{_SCALAR_NAMES[dtype.kind]}{dtype.itemsize * 8}", "array")


@lru_cache(maxsize=512)
def _write(values: tuple[Value, ...], calls: tuple[Call, ...]) -> tuple[Source, PixelType, bool]:
    flat = len({value.channels for value in values}) == 1 and not any(
        call.all_channels or call.position or any(p.copies > 1 for p in call.parameters)
        for call in calls
    )
    if flat:
        values = tuple(Value(value.type, 1) for value in values)
    count = len(values) - len(calls)
    in_memory = [*values[:count], values[-1]]
    lines = [f"#define STORED {values[-1].type}", f"#define STORED_CHANNELS {values[-1].channels}"]
    lines += ['#include "lib/pixel_store.h"', '#include "lib/planes.h"']
    for name in sorted({value.type.name for value in in_memory}):
        lines += [f"#define S {name}", '#include "lib/planes.inc"']
    for index, call in enumerate(calls, count):
        lines += _function(index, call, values)
    lines.append(kernels.line_marker("fused"))
    lines += _kernel(values, calls, flat)

    sources = [kernels.resolve(call.source) for call in calls]
    name = " + ".join(source.name for source in sources)
    users = tuple(user for source in sources for user in source.users)
    narrowest = min((value.type for value in in_memory), key=lambda type: type.size)
    return Source(name, "\n".join(lines), users), narrowest, flat


def _function(index: int, call: Call, values: tuple[Value, ...]) -> list[str]:
    """The function's source, between its own definitions and their removal."""
    source = kernels.resolve(call.source)
    defines: dict[str, Define] = {"STAGE": f"stage{index}", "LOCAL(name)": f"name##{index}"}
    for position, operand in enumerate(call.operands, 1):
        suffix = "" if position == 1 else str(position)
        defines |= {f"T{suffix}": values[operand].type}
        defines |= {f"CHANNELS{suffix}": values[operand].channels}
    defines |= {"OUT": values[index].type, "OUT_CHANNELS": values[index].channels}
    defines |= call.defines
    text = kernels.with_templates(source)
    names = [*defines, *re.findall(r"^\s*#\s*define\s+(\w+)", text, re.MULTILINE)]
    return [
        *(kernels.define(name, value).strip() for name, value in defines.items()),
        text,
        *(f"#undef {name.partition('(')[0]}" for name in names),
    ]


def _kernel(values: tuple[Value, ...], calls: tuple[Call, ...], flat: bool) -> list[str]:
    count = len(values) - len(calls)
    declarations = ["VIEW_ARG(result)", *(f"VIEW_ARG(input{n})" for n in range(count))]
    declarations += ["int left", "int top"]
    body = [f"VEC({value.type}) value{n}[{value.channels}];" for n, value in enumerate(values)]
    for n, (type, channels) in enumerate(values[:count]):
        row = f"ROW({type}, VIEW(input{n}), y)"
        body.append(f"PREFETCH_AHEAD({row} + x * {channels}, LANES * {channels});")
        body.append(f"LOAD_PLANES({type}, value{n}, {channels}, {row}, x, width);")
    for index, call in enumerate(calls, count):
        for n, parameter in enumerate(call.parameters):
            kind = f"__global const {parameter.type} *" if parameter.form == "array" else None
            for copy in range(parameter.copies):
                declarations.append(f"{kind or parameter.type} arg{index}_{n}_{copy}")
        body += _calls(index, call, values)
    type, channels = values[-1]
    body += [
        f"VEC({type}) mixed[4];",
        f"INTERLEAVE({type}, mixed, value{len(values) - 1}, {channels});",
        f"PREFETCH_AHEAD(ROW({type}, dst, y) + x * {channels}, LANES * {channels});",
        "put_pixels(staging, dst, width, x, y, mixed);",
    ]
    return [
        f"__kernel void pixels({', '.join(declarations)})",
        "{",
        "    __local Staged staging[STAGING_LENGTH];",
        "    const View dst = VIEW(result);",
        f"    const int width = dst.width{' * dst.channels' if flat else ''};",
        "    const int last = width - LANES;",
        "    FOR_EACH_ROW(y, dst.height) FOR_EACH_VECTOR(start, width) {",
        # On a CPU, doing a few samples twice is far cheaper than a vector that hangs over the end.
        "        const int x = ON_CPU && start > last && last >= 0 ? last : start;",
        *(f"        {line}" for line in body),
        "    }",
        "    flush_pixels(staging, dst);",
        "}",
    ]


def _calls(index: int, call: Call, values: tuple[Value, ...]) -> list[str]:
    def extras(channel: int) -> list[str]:
        words = ["left + x + LANE_NUMBERS", "top + y"] if call.position else []
        for n, parameter in enumerate(call.parameters):
            name = f"arg{index}_{n}_{channel % parameter.copies}"
            words.append(f"SPLAT({parameter.type}, {name})" if parameter.form == "vector" else name)
        return words

    if call.all_channels:
        words = [f"value{n}" for n in (index, *call.operands)] + extras(0)
        return [f"stage{index}({', '.join(words)});"]
    lines = []
    for channel in range(values[index].channels):
        words = [f"value{n}[{channel % values[n].channels}]" for n in call.operands]
        lines.append(
            f"value{index}[{channel}] = stage{index}({', '.join(words + extras(channel))});"
        )
    return lines
