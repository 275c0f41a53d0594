"""A Click command for each step, made from its declaration."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache
from typing import Any

import click

from clvision import ops
from clvision.core.chain import takes_roi
from clvision.core.kinds import MeasureOp
from clvision.core.op import Op
from clvision.core.params import REQUIRED, Flag, OperandOption, Param
from clvision.syntax.options import ROI


class Parsed(click.ParamType):  # type: ignore[type-arg]
    """Text that a function turns into a value, or refuses with ValueError."""

    def __init__(
        self, metavar: str, parse: Callable[[str], Any] = str, choices: tuple[str, ...] = ()
    ) -> None:
        self.name, self.parse, self.choices = metavar, parse, choices

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return self.parse(value)
        except ValueError as error:
            self.fail(str(error), param, ctx)


def valued(
    spelling: str,
    metavar: str,
    help: str,
    parse: Callable[[str], Any] = str,
    choices: tuple[str, ...] = (),
    name: str | None = None,
    multiple: bool = False,
) -> click.Option:
    type = Parsed(metavar, parse, choices)
    words = [spelling, name] if name else [spelling]
    return click.Option(words, type=type, metavar=metavar, help=help, multiple=multiple)


def flag(spelling: str, help: str, name: str | None = None) -> click.Option:
    return click.Option([spelling, name] if name else [spelling], is_flag=True, help=help)


def option_help(param: Param[Any]) -> str:
    if param.default is REQUIRED:
        return f"{param.help} [required]"
    if param.default is None or isinstance(param, Flag):
        return param.help
    return f"{param.help} [default: {param.show(param.default)}]"


def own_first(step: type[Op]) -> list[Param[Any]]:
    """The step's parameters: its own, then those that it shares with others."""
    names = (name for base in step.__mro__ for name in vars(base) if name in step.params)
    shared_last = sorted(
        dict.fromkeys(names), key=("border", "border_value", "rounding").__contains__
    )
    return [step.params[name] for name in shared_last]


def _parameter(param: Param[Any]) -> click.Parameter:
    """Values stay text here: the op converts them, as it does for Python."""
    if param.positional:
        return click.Argument([param.name], required=False, metavar=param.metavar)
    if isinstance(param, Flag) and not isinstance(param, OperandOption):
        return flag(param.option, param.help, param.name)
    help = option_help(param)
    return valued(param.option, param.metavar, help, str, param.choices, param.name, param.repeats)


class StepCommand(click.Command):
    def __init__(self, step: type[Op]) -> None:
        # --units holds for a whole line, wherever it stands.
        params = [_parameter(param) for param in own_first(step) if param.name != "units"]
        if step.operands:
            places = "A name, a file, or a folder to pair with."
            places = "A name or a file." if step.operands.columns else places
            help = f"{step.operands.help} {places}"
            params.append(
                valued(f"--{step.operands.option}", "X", help, name="operands", multiple=True)
            )
        if takes_roi(step):
            help = "Look only at this rectangle." if issubclass(step, MeasureOp) else ROI.help
            params.append(valued("--roi", ROI.metavar, help, ROI.convert))
        if issubclass(step, MeasureOp) and step.draws:
            params.append(flag("--draw", "Also give a picture of the findings."))
        if issubclass(step, MeasureOp) and step.draws and step.draws_on:
            params.append(valued("--on", "NAME", "The image to draw on. [default: input]"))
        super().__init__(step.name, params=params, help=inspect.getdoc(step))
        self.step = step

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        paths = "IN..." if issubclass(self.step, MeasureOp) else "IN OUT"
        words = [param.metavar for param in self.step.params.values() if param.positional]
        return [*words, "[OPTIONS]", "[then STEP]...", paths]

    def format_epilog(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Example"):
            formatter.write(f"  clvision {self.step.example}\n")
        formatter.write_paragraph()
        types = ", ".join(map(str, self.step.types))
        formatter.write_text(f"Takes {types}. `clvision --help` has the options for a whole run.")


@cache
def step_command(name: str) -> StepCommand | None:
    step = ops.find(name)
    return StepCommand(step) if step else None


def options_of(command: click.Command) -> dict[str, click.Option]:
    return {p.opts[0]: p for p in command.params if isinstance(p, click.Option)}
