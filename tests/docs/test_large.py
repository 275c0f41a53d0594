"""docs/large.md names exactly the steps that the planner cannot cut into bands."""

import re
import shlex
import shutil

import pytest
import tifffile

from clvision import ops
from clvision.cli.main import Invocation
from clvision.core.kinds import MeasureOp
from tests.support.images import ROOT, SAMPLES

PAGE = (ROOT / "docs/large.md").read_text(encoding="utf-8")
# For the steps whose example does not suit a lone grey image.
LINES = {
    **{
        name: f"{name} --with input"
        for name in ("append", "blend", "divide", "merge", "multiply", "or", "select")
    },
    "deconvolve": "deconvolve --with psf.png --iterations 1",
    "draw": "stats then as table then draw --with table",
    "magnitude": "depth --to s16 then as other then magnitude --with other",
    "match": "match --with psf.png",
    "overlay": "overlay --with logo.png",
    "phase": "depth --to s16 then as other then phase --with other",
    "remap": "depth --to f32 then as map then from input then remap --with map --with map",
    "scalebar": "scalebar --length 100",
    "track": "track",
}


def line_for(step):
    """Its own words in its example, without the paths."""
    words = shlex.split(step.example.removesuffix(" cars.png page.png"))
    words = words[words.index(step.name) :]
    paths = 1 + words[-1].startswith("out")
    words = words[: words.index("then") if "then" in words else -paths]
    return LINES.get(step.name) or shlex.join(word for word in words if word != "--draw")


@pytest.mark.slow
def test_the_steps_that_need_the_whole_image(here, monkeypatch, capfd):
    shutil.copytree(ROOT / "examples", here / "examples")
    monkeypatch.chdir(shutil.copytree(SAMPLES, here / "sample_images"))
    # 69M of zeros, so that the image does not fit.
    tifffile.imwrite("large.tif", shape=(12000, 6000), dtype="uint8", tile=(256, 256))
    lines = {step.name: line_for(step) for step in ops.everything()}
    lines["perspective --corners auto"] = "perspective --corners auto"
    whole = set()
    for name, line in lines.items():
        output = "" if issubclass(ops.find(name.split()[0]), MeasureOp) else "out.tif"
        words = shlex.split(f"{line} --explain --max-memory 64M large.tif {output}")
        if Invocation(words).run():
            assert "--max-memory allows" in capfd.readouterr().err, line
            whole.add(name)
    section = PAGE.partition("## Steps that need the whole image")[2]
    table = section.split("\n\n")[1]
    assert whole == set(re.findall(r"`(.*?)`", table))
