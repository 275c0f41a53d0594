"""Writes a formula's tree as a per-pixel function.

Nothing that a user typed reaches the source: images are numbered, and numbers are arguments, so
that changing one costs no build.
"""

from __future__ import annotations

from collections.abc import Mapping

from clvision.core.image import Spec
from clvision.core.kinds import PixelFunction
from clvision.core.launch import Source
from clvision.core.lazy import np
from clvision.ops.common.formula import ALPHA, Formula, Number, Sample, Tree, Variable

# More would crowd the arguments of a fused kernel, so they then go in an array.
_MAX_SCALARS = 8
_MAX_FACTORS = 8

_CODE = {
    **{name: f"{{}} {name} {{}}" for name in "+-*/"},
    **{name: f"real_truth({{}} {name} {{}})" for name in ("<", "<=", ">", ">=", "==", "!=")},
    **{name: f"real_{name}({{}})" for name in ("abs", "floor", "ceil", "trunc", "sqrt", "exp")},
    **{name: f"real_{name}({{}})" for name in ("log", "log2", "log10", "sin", "cos")},
    **dict.fromkeys(("^", "pow"), "real_pow({}, {})"),
    "%": "real_modulo({}, {})",
    "?": "{} != 0.0f ? {} : {}",
    "and": "real_truth(({} != 0.0f) & ({} != 0.0f))",
    "or": "real_truth(({} != 0.0f) | ({} != 0.0f))",
    "not": "real_truth({} == 0.0f)",
    "negative": "-{}",
    "round": "round_half_up({})",
    "isnan": "real_truth({0} != {0})",
    "atan2": "real_atan2({}, {})",
    "hypot": "real_sqrt({0} * {0} + {1} * {1})",
    "min": "MIN(f32, {}, {})",
    "max": "MAX(f32, {}, {})",
    "clamp": "CLAMP(f32, {}, {}, {})",
}


def formula_function(
    formula: Formula, images: Mapping[str, Spec], result: Spec, truncates: bool
) -> PixelFunction:
    """`images` are the op's inputs, in order, by their names in the formula."""
    by_sample = (
        len(formula.trees) == 1
        and "c" not in formula.variables
        and all(sample.channel is None for sample in formula.samples)
        and all(spec.channels in (1, result.channels) for spec in images.values())
        and not any(spec.alpha for spec in images.values())
    )
    writer = _Writer(images, result, by_sample)
    for channel in range(1 if by_sample else result.channels):
        value = writer.value(formula.trees[channel % len(formula.trees)], channel)
        target = "return" if by_sample else f"out[{channel}] ="
        writer.lines.append(f"{target} ROUND_TO(OUT, {value}, {int(truncates)});")

    types = ["T", *(f"T{n}" for n in range(2, len(images) + 1))]
    pointer = "" if by_sample else "*"
    parameters = [] if by_sample else ["VEC(OUT) *out"]
    parameters += [f"const VEC({type}) {pointer}image{n}" for n, type in enumerate(types)]
    position = bool({"x", "y"} & {*formula.variables})
    if position:
        parameters.append("VEC(s32) x, int y")
    numbers = tuple(writer.numbers.values())
    names = [f"number{n}" for n in range(len(numbers))]
    in_array = len(numbers) > _MAX_SCALARS
    if in_array:
        parameters.append("__global const float *numbers")
        writer.lines[:0] = [f"const float {name} = numbers[{n}];" for n, name in enumerate(names)]
    else:
        parameters += [f"float {name}" for name in names]
    text = "\n".join(
        [
            '#include "arithmetic/elementary.h"',
            f"INLINE {'VEC(OUT)' if by_sample else 'void'} STAGE({', '.join(parameters)})",
            "{",
            *(f"    {line}" for line in writer.lines),
            "}",
        ]
    )
    args = (np.array(numbers, "float32"),) if in_array else numbers
    return PixelFunction(Source("expr", text), args, all_channels=not by_sample, position=position)


class _Writer:
    """A statement for each operation, so the source is flat however deep the tree."""

    def __init__(self, images: Mapping[str, Spec], result: Spec, by_sample: bool) -> None:
        self.images, self.by_sample = images, by_sample
        self.alpha_channel = result.channels - 1 if result.alpha else None
        self.lines: list[str] = []
        self.numbers: dict[int, float] = {}
        """By the identity of the leaf that each stands for."""
        self.names: dict[str, str] = {}

    def named(self, code: str) -> str:
        if code not in self.names:
            self.names[code] = f"t{len(self.names)}"
            self.lines.append(f"const REAL {self.names[code]} = {code};")
        return self.names[code]

    def number(self, leaf: Tree, value: float) -> str:
        self.numbers[id(leaf)] = float(value)
        return self.named(f"REALS(number{list(self.numbers).index(id(leaf))})")

    def value(self, tree: Tree, channel: int) -> str:
        if isinstance(tree, Number):
            return self.number(tree, tree.value)
        if isinstance(tree, Variable):
            image = self.images["v"]
            y = f"y % {image.slice_height}" if image.slice_height else "y"
            code = {"x": "CONVERT(f32, x)", "y": f"REALS({y})", "c": f"REALS({channel})"}
            if tree.name in code:
                return self.named(code[tree.name])
            flat = image.one_slice() if image.slice_height else image
            return self.number(tree, getattr(flat, tree.name))
        if isinstance(tree, Sample):
            return self.sample(tree, channel)
        if tree.name in ("^", "pow") and isinstance(exponent := tree.operands[1], Number):
            if exponent.value == 0.5:
                return self.named(f"real_sqrt({self.value(tree.operands[0], channel)})")
            if exponent.value in range(1, _MAX_FACTORS + 1):
                factors = [self.value(tree.operands[0], channel)] * int(exponent.value)
                return self.named(" * ".join(factors))
        operands = [self.value(operand, channel) for operand in tree.operands]
        return self.named(_CODE[tree.name].format(*operands))

    def sample(self, sample: Sample, channel: int) -> str:
        spec, name = self.images[sample.image], f"image{list(self.images).index(sample.image)}"
        if self.by_sample:
            return self.named(f"CONVERT(f32, {name})")
        if sample.channel == ALPHA:
            channel = spec.channels - 1
        elif sample.channel is not None:
            channel = sample.channel
        elif channel >= spec.channels - spec.alpha:
            # Grey serves all colours; in the formula for alpha, an image stands for its own.
            channel = spec.channels - 1 if channel == self.alpha_channel else 0
        return self.named(f"CONVERT(f32, {name}[{channel}])")
