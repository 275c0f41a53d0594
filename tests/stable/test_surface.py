"""The commands, options and Python names that programs rely on.

Things may be added; nothing here may change or go.
To record additions: python -m tests.stable.test_surface
"""

import inspect
from pathlib import Path

import click

import clvision
from clvision import ops
from clvision.cli import status, tools
from clvision.core.kinds import TableOp
from clvision.core.params import REQUIRED
from clvision.syntax.commands import step_command
from clvision.syntax.run_options import RUN

SNAPSHOT = Path(__file__).parent / "surface.txt"


def of_command(name, command):
    yield f"command {name}"
    for param in command.params:
        kind = "flag" if getattr(param, "is_flag", False) else "value"
        spelling = param.opts[0] if isinstance(param, click.Option) else "(word)"
        yield f"option {name} {spelling} {kind}"
        yield from (f"option {name} {other} {kind}" for other in param.opts[1:])
        yield from (f"choice {name} {spelling} {c}" for c in getattr(param.type, "choices", ()))


def of_function(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"python {name} {where} {parameter.name}{default}"


def of_class(name, value):
    if issubclass(value, BaseException):
        # `except` clauses name these.
        yield from (f"base {name} {base.__name__}" for base in value.__mro__[1:-1])
        return
    fields = enumerate(getattr(value, "_fields", ()))
    yield from (f"field {name} {place} {field}" for place, field in fields)
    for member, inner in vars(value).items():
        if not member.startswith("_") or member in ("__init__", "__call__", "__array__"):
            yield f"python {name}.{member}"
            if inspect.isfunction(function := getattr(inner, "__func__", inner)):
                yield from of_function(f"{name}.{member}", function)


def surface():
    for command in (RUN, *tools.COMMANDS):
        yield from of_command(command.name, command)
    yield from (f"alias {alias} {name}" for alias, name in ops.ALIASES.items())
    for step in ops.everything():
        yield from of_command(step.name, step_command(step.name))
        yield from (f"type {step.name} {type}" for type in step.types)
        for param in step.params.values():
            if param.default is not REQUIRED:
                shown = None if param.default is None else param.show(param.default)
                yield f"default {step.name} {param.option} {shown}"
        if issubclass(step, TableOp):
            columns = enumerate(step.with_values({}).columns())
            yield from (f"column {step.name} {place} {name}" for place, (name, _) in columns)
    for name in clvision.__all__:
        value = getattr(clvision, name)
        yield f"python {name}"
        if inspect.isfunction(value):
            yield from of_function(name, value)
        elif inspect.isclass(value):
            yield from of_class(name, value)
    yield from (f"python Pipeline().{name}" for name in dir(clvision.Pipeline()) if name[0] != "_")
    yield from (f"status {name} {code}" for name, code in vars(status).items() if name.isupper())


def test_nothing_public_has_changed_or_gone():
    now = set(surface())
    # A keyword that had to be given may gain a default: every call that worked still does.
    now |= {line.partition("=")[0] for line in now if line.startswith("python ")}
    assert sorted(set(SNAPSHOT.read_text().splitlines()) - now) == []


def test_everything_public_is_recorded():
    assert sorted(set(surface()) - set(SNAPSHOT.read_text().splitlines())) == []


if __name__ == "__main__":
    known = SNAPSHOT.read_text().splitlines() if SNAPSHOT.exists() else []
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted({*known, *surface()})))
