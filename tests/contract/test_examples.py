"""Each step's example runs, and gives what the same words give through Python."""

import shlex
import shutil

import numpy as np
import pytest

import clvision
from clvision import ops
from clvision.syntax.commands import options_of, step_command
from clvision.syntax.grammar import Splitter
from clvision.syntax.run_options import RUN
from tests.support.images import ROOT, SAMPLES, assert_same

pytestmark = pytest.mark.parametrize("step", ops.everything(), ids=lambda step: step.name)


def test_the_declaration_is_complete(step):
    summary, _, definition = step.__doc__.partition("\n\n")
    assert summary.endswith(".") and "\n" not in summary and definition.strip()
    assert ops.summary(step.name) == summary
    assert step.name in shlex.split(step.example)
    assert all(param.help.endswith(".") for param in step.params.values())
    assert not set(options_of(step_command(step.name))) & set(options_of(RUN))


@pytest.mark.filterwarnings("ignore::clvision.ClvisionWarning")
def test_the_example_runs_and_equals_python(step, cli, here, monkeypatch):
    shutil.copytree(ROOT / "examples", here / "examples")
    monkeypatch.chdir(shutil.copytree(SAMPLES, here / "sample_images"))
    line = Splitter.of(shlex.split(step.example))
    ran = cli(step.example, status=4 if step.name == "compare" else 0)
    written = line.paths[-1] if line.paths[-1].startswith("out") else None
    inputs = line.paths[: -1 if written else None]
    assert written or ran.rows
    if line.run_options or len(inputs) > 1:
        assert not written or np.asarray(clvision.read(written).frames[0]).size
        return
    words = (shlex.join([piece.name, *piece.arguments, *piece.options]) for piece in line.pieces)
    result = clvision.Pipeline.parse(" then ".join(words))(clvision.read(inputs[0]))
    image, table = result if isinstance(result, clvision.Drawn) else (result, result)
    if written:
        clvision.write(f"python-{written}", image)
        for one, other in zip(
            clvision.read(written).frames, clvision.read(f"python-{written}").frames, strict=True
        ):
            assert_same(one, np.asarray(other))
    if isinstance(table, np.ndarray):
        for name in table.dtype.names:
            assert_same(
                np.array([row[name] for row in ran.rows]).astype(table.dtype[name]), table[name]
            )
