"""What programs and stored files rely on. Things may be added; nothing here may change or go.

To record additions: python -m tests.stable.test_surface
"""

import inspect
import shutil
from pathlib import Path

import click

import clvision
from clvision import ops
from clvision.cli import tools
from clvision.core.kinds import MeasureOp
from clvision.core.params import REQUIRED
from clvision.syntax.commands import RUN, step_command
from tests.support.command import load
from tests.support.images import assert_same

HERE = Path(__file__).parent
SNAPSHOT = HERE / "surface.txt"


def of_command(name, command):
    yield f"command {name}"
    for param in command.params:
        kind = "flag" if getattr(param, "is_flag", False) else "value"
        spelling = param.opts[0] if isinstance(param, click.Option) else "(word)"
        yield f"option {name} {spelling} {kind}"
        yield from (f"choice {name} {spelling} {c}" for c in getattr(param.type, "choices", ()))


def of_function(name, function):
    for place, parameter in enumerate(inspect.signature(function).parameters.values()):
        where = "keyword" if parameter.kind is parameter.KEYWORD_ONLY else place
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        yield f"python {name} {where} {parameter.name}{default}"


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
        if issubclass(step, MeasureOp):
            columns = enumerate(step.with_values({}).columns())
            yield from (f"column {step.name} {place} {name}" for place, (name, _) in columns)
    for name in clvision.__all__:
        value = getattr(clvision, name)
        yield f"python {name}"
        if inspect.isfunction(value):
            yield from of_function(name, value)
        elif inspect.isclass(value) and not issubclass(value, BaseException):
            for member, inner in vars(value).items():
                if not member.startswith("_") or member in ("__init__", "__call__"):
                    yield f"python {name}.{member}"
                    if inspect.isfunction(inner):
                        yield from of_function(f"{name}.{member}", inner)


def test_nothing_public_has_changed_or_gone():
    now = set(surface())
    # A keyword that had to be given may gain a default: every call that worked still does.
    now |= {line.partition("=")[0] for line in now if line.startswith("python ")}
    assert sorted(set(SNAPSHOT.read_text().splitlines()) - now) == []


def test_everything_public_is_recorded():
    assert sorted(set(surface()) - set(SNAPSHOT.read_text().splitlines())) == []


def test_the_columns_of_the_other_commands(cli):
    shutil.copy(HERE / "version-1/in/a.png", "a.png")
    for line, start in (
        ("info a.png", "file,format,width,height,type,channels,alpha,frames,maximum,orientation,"),
        ("devices", "index,name,type,platform,driver,embedded,compute_units,memory,default,"),
    ):
        assert cli(line).out.decode().startswith(start)


def test_a_recipe_and_resume_state_of_version_1(cli, here):
    shutil.copytree(HERE / "version-1", here, dirs_exist_ok=True)
    table = (here / "table.csv").read_bytes()
    again = cli("--recipe recipe.txt in -o out --resume --report new.jsonl")
    assert "0 done, 2 skipped" in again.err and again.out == table
    assert (here / "new.jsonl").read_text() == (here / "report.jsonl").read_text()
    assert cli("--recipe recipe.txt in -o new").out == table
    for name in ("a.png", "b.png"):
        assert_same(load(f"new/{name}"), load(f"out/{name}"))


if __name__ == "__main__":
    known = SNAPSHOT.read_text().splitlines() if SNAPSHOT.exists() else []
    SNAPSHOT.write_text("".join(f"{line}\n" for line in sorted({*known, *surface()})))
