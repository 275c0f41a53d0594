"""What each step's example spends compiling, the first time that it is ever run."""

from __future__ import annotations

import os
import shlex
import shutil
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from benchmarks.commands import CLVISION, cost, scratch, wanted
from benchmarks.timing import Record
from clvision import ops
from clvision.syntax.grammar import Splitter

ROOT = Path(__file__).resolve().parents[2]


def _steps_before(name: str, example: str) -> str | None:
    """The example's line as far as the step, which is replaced by `copy`."""
    line = Splitter.of(shlex.split(example))
    words = [[piece.name, *piece.arguments, *piece.options] for piece in line.pieces]
    earlier = words[: [piece.name for piece in line.pieces].index(name)]
    chain = " then ".join(map(shlex.join, [*earlier, ["copy"]]))
    return f"{chain} {line.paths[0]} before.tif" if earlier else None


def run(arguments: Namespace) -> Iterator[Record]:
    for step in ops.everything():
        if not wanted(arguments, step.name):
            continue
        with scratch():
            shutil.copytree(ROOT / "examples", "examples")
            os.chdir(shutil.copytree(ROOT / "sample_images", "sample_images"))
            command = f"CLVISION_CACHE_DIR=cache {CLVISION}"
            if before := _steps_before(step.name, step.example):
                cost(f"{command} {before}")
            # `compare` ends with 4 when it finds a difference.
            first, later = (cost(f"{command} {step.example} || [ $? = 4 ]") for _ in range(2))
        yield {"row": f"first run of {step.name}", "s": {"clvision": first.seconds - later.seconds}}
