#!/usr/bin/env python3
"""Write what follows from the steps' declarations: the type stub and the step reference."""

from __future__ import annotations

import argparse
import importlib
import inspect
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
from PIL import Image

import clvision
from clvision import ops
from clvision.api.functions import IMAGE, gives_table_on_request, parameters
from clvision.core.kinds import MeasureOp, TableOp
from clvision.core.op import Op
from clvision.syntax.commands import StepCommand
from clvision.syntax.grammar import Splitter

ROOT = Path(__file__).resolve().parents[1]
INDEX = ROOT / "clvision" / "ops" / "index.tsv"
PICTURES = ROOT / "docs" / "pictures"
TILE = (240, 180)

STUB_HEAD = """# Written by scripts/generate.py from the steps' declarations.
# An Image is also an ArrayLike, so the overload for it comes first.
# mypy: disable-error-code="overload-overlap"
from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Self, overload

from numpy.typing import ArrayLike, DTypeLike, NDArray

"""
PIPELINE_HEAD = f"""
class Pipeline:
    @classmethod
    def parse(cls, text: str) -> Self: ...
    def then(self, other: Pipeline) -> Self: ...
    def as_(self, name: str) -> Self: ...
    def from_(self, image: {IMAGE} | str) -> Self: ...
    def save(self, path: str | PathLike[str]) -> Self: ...
    def __call__(self, image: {IMAGE}, *, images: Mapping[str, {IMAGE}] | None = None, out: NDArray[Any] | None = None, device: str | int | None = None, max_memory: str | int | None = None, table: bool = False) -> Any: ...
"""  # noqa: E501


def signature(listed: list[inspect.Parameter], **changed: str) -> str:
    words = []
    for parameter in listed:
        name = parameter.name
        if parameter.kind is parameter.KEYWORD_ONLY and not any(w[0] == "*" for w in words):
            words.append("*")
        default = "" if parameter.default is parameter.empty else f" = {parameter.default}"
        star = "*" * (parameter.kind is parameter.VAR_POSITIONAL)
        words.append(f"{star}{name}: {changed.get(name, f'{parameter.annotation}{default}')}")
    return ", ".join(words)


def overloads(step: type[Op]) -> list[tuple[dict[str, str], str]]:
    if gives_table_on_request(step):
        no_table = {"table": "Literal[False] = False"}
        return [
            ({"table": "Literal[True]"}, "Drawn"),
            ({"image": "Image", "out": "None = None", **no_table}, "Image"),
            (no_table, "NDArray[Any]"),
        ]
    if not issubclass(step, MeasureOp):
        return [({"image": "Image", "out": "None = None"}, "Image"), ({}, "NDArray[Any]")]
    if step.draws:
        return [
            ({"draw": "Literal[True]"}, "Drawn"),
            ({"draw": "Literal[False] = False"}, "NDArray[Any]"),
        ]
    return [({}, "NDArray[Any]")]


def stub() -> str:
    steps = {ops.python_name(name): ops.find(name) for name in [*ops.families(), *ops.ALIASES]}
    homes = {name: home for name, home in clvision._HOMES.items() if name != "Pipeline"}
    text = STUB_HEAD + "".join(
        f"from clvision.{home} import {name}\n" for name, home in homes.items()
    )
    text += f"\n__all__ = {clvision.__all__}\n{PIPELINE_HEAD}"
    for name, step in steps.items():
        text += (
            f"    def {name}(self, {signature(parameters(step, in_pipeline=True))}) -> Self: ...\n"
        )
    for name, step in steps.items():
        forms, summary = overloads(step), step.__doc__.partition("\n")[0]
        for changed, result in forms:
            text += "@overload\n" * (len(forms) > 1)
            text += f"def {name}({signature(parameters(step), **changed)}) -> {result}:\n"
            text += f'    """{summary}"""\n'
    return text


def cell(text: str) -> str:
    return text.replace("|", "\\|")


def section(step: type[Op]) -> Iterator[str]:
    command = StepCommand(step)
    yield f"## {step.name}\n\n{inspect.getdoc(step)}\n\n    clvision {step.example}\n"
    if has_picture(step):
        yield f"![{step.name}: before and after](pictures/{step.name}.webp)\n"
    if command.params:
        yield "| Option | Meaning |\n|---|---|"
    for param in command.params:
        if isinstance(param, click.Option):
            spelling = f"{param.opts[0]} {param.metavar or ''}".strip()
            yield f"| `{cell(spelling)}` | {cell(param.help)} |"
        else:
            yield f"| `{param.metavar}` | {cell(step.params[param.name].help)} |"
    facts = f"\nTypes: {', '.join(map(str, step.types))}."
    if issubclass(step, TableOp):
        facts += f" Columns: {', '.join(f'`{name}`' for name in column_names(step))}."
    yield facts + "\n"


def column_names(step: type[TableOp]) -> list[str]:
    """With the step's defaults; long numbered runs are cut short."""
    names = [name for name, _ in step.with_values({}).columns()]
    return names if len(names) < 20 else [*names[:4], "...", names[-1]]


def has_picture(step: type[Op]) -> bool:
    return not issubclass(step, MeasureOp) or step.draws


def reference() -> dict[Path, str]:
    note = "<!-- Written by scripts/generate.py from the steps' declarations. -->\n"
    index = f"{note}# Steps\n\n`clvision STEP --help` says the same. The examples run in "
    index += "`sample_images/`.\n[Pipelines](pipelines.md) explains the options that steps share.\n"
    index += "\n| Family | Steps |\n|---|---|\n"
    pages = {}
    for family, title in ops.FAMILIES.items():
        steps = [step for step in ops.everything() if ops.families()[step.name] == family]
        links = ", ".join(f"[{step.name}](steps-{family}.md#{step.name})" for step in steps)
        index += f"| [{title}](steps-{family}.md) | {links} |\n"
        lines = (line for step in steps for line in section(step))
        pages[ROOT / f"docs/steps-{family}.md"] = f"{note}# {title}\n\n" + "\n".join(lines)
    aliases = " and ".join(f"`{alias}` for `{name}`" for alias, name in ops.ALIASES.items())
    return {ROOT / "docs/steps.md": f"{index}\nOther names: {aliases}.\n", **pages}


def index() -> str:
    """Each step's name, family and summary, from the modules that there are."""
    lines = []
    for family in ops.FAMILIES:
        for path in sorted((INDEX.parent / family).glob("[!_]*.py")):
            step = ops.load(family, path.stem.rstrip("_").replace("_", "-"))
            lines.append(f"{step.name}\t{family}\t{(step.__doc__ or '').splitlines()[0]}\n")
    return "".join(lines)


def texts() -> dict[Path, str]:
    return {INDEX: index(), ROOT / "clvision/__init__.pyi": stub(), **reference()}


def shown(path: Path, size: tuple[int, int]) -> Image.Image:
    """Any image as small RGB: deep values are stretched, and labels get colours."""
    image = clvision.read(path).frames[-1 if path.suffix == ".gif" else 0]
    pixels = np.atleast_3d(np.asarray(image)).astype("float64")
    if image.dtype == "uint32" and pixels.max() < 5000:
        pixels = (pixels > 0) * (70 + pixels * (67, 113, 29) % 186)
    elif image.dtype != "uint8":
        pixels = 255 * (pixels - pixels.min()) / (np.ptp(pixels) or 1)
    colour = pixels[..., :3] if pixels.shape[2] > 2 else pixels[..., [0, 0, 0]]
    picture = Image.fromarray(colour.round().astype("uint8"))
    picture.thumbnail(size, Image.Resampling.LANCZOS)
    return picture


def side_by_side(before: Path, after: Path, target: Path, size: tuple[int, int] = TILE) -> None:
    sheet = Image.new("RGB", (2 * size[0] + 8, size[1]), "white")
    for number, path in enumerate((before, after)):
        picture = shown(path, size)
        sheet.paste(
            picture,
            (
                number * (size[0] + 8) + (size[0] - picture.width) // 2,
                (size[1] - picture.height) // 2,
            ),
        )
    sheet.save(target, quality=80)


def draw_pictures(only: list[str]) -> None:
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(ROOT / "examples", f"{folder}/examples")
        samples = Path(shutil.copytree(ROOT / "sample_images", f"{folder}/sample_images"))
        for step in filter(has_picture, ops.everything()):
            if only and step.name not in only:
                continue
            words = shlex.split(step.example)
            paths = Splitter.of(words).paths
            if not paths[-1].startswith("out"):
                words, paths = (
                    [*words[: -len(paths)], "--draw", *paths, "out.png"],
                    [*paths, "out.png"],
                )
            ran = subprocess.run(
                [sys.executable, "-m", "clvision", *words], cwd=samples, stdout=subprocess.DEVNULL
            )
            if ran.returncode not in (0, 4):
                sys.exit(f"the example of {step.name} failed")
            side_by_side(samples / paths[0], samples / paths[-1], PICTURES / f"{step.name}.webp")
            os.remove(samples / paths[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "steps", nargs="*", help="draw these steps' pictures again, beside the missing ones"
    )
    parser.add_argument("--all", action="store_true", help="draw every picture again")
    arguments = parser.parse_args()
    INDEX.write_text(index(), encoding="utf-8")
    importlib.reload(ops)  # the rest is made from the new index
    for path, text in texts().items():
        path.write_text(text, encoding="utf-8")
    missing = [
        s.name
        for s in filter(has_picture, ops.everything())
        if not (PICTURES / f"{s.name}.webp").exists()
    ]
    if arguments.all or arguments.steps or missing:
        draw_pictures([] if arguments.all else [*arguments.steps, *missing])


if __name__ == "__main__":
    main()
