"""Folders that hold more than JPEG and PNG: what is taken, passed over, and how it is named."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.support.command import files_under, load, save
from tests.support.images import assert_near, assert_same, ramps


def put(*names):
    for name in names:
        Path(name).parent.mkdir(exist_ok=True)
        if name.lower().endswith(".heic"):
            heif = pytest.importorskip("pillow_heif")
            clear = "clear" in name
            heif.from_pillow(Image.fromarray(ramps()).convert("RGBA" if clear else "RGB")).save(
                name
            )
        elif name.endswith((".jpg", ".png", ".jp2", ".tga", ".ico", ".pdf")):
            Image.fromarray(ramps()).save(name)
        else:
            Path(name).write_text("ENVI\nsamples = 64\n")


def test_each_keeps_its_format_and_the_rest_is_counted(cli):
    images = ["a.jpg", "b.jp2", "c.tga", "d.ico"]
    others = ["e.pdf", "f.pdf", "g.mp4", "h.svg", "i.hdr", "README", ".hidden"]
    put(*(f"in/{name}" for name in images + others))
    counts = (
        "passed over 6 files: 2 .pdf, 1 with no extension, 1 .hdr, 1 .mp4, 1 .svg; "
        "--include pdf,mp4 takes those"
    )
    err = cli("resize --fit 20 in -o out --report r.jsonl").err
    assert "4 done" in err and counts in err
    assert files_under("out") == images and len(Path("r.jsonl").read_text().splitlines()) == 4
    assert counts in cli("info in").err and counts in cli("stats --sequence in").err


def test_documents_are_taken_on_request(cli):
    pytest.importorskip("pypdfium2")
    put("in/a.pdf")
    assert "--include pdf" in cli("invert in -o out", 1).err
    assert "passed over" not in cli("invert in -o out --include PDF,mp4").err
    assert files_under("out") == ["a.pdf"]
    assert len(cli("info in --include pdf").rows) == len(cli("stats in/a.pdf").rows) // 3 == 1
    assert "'txt' is not one of pdf" in cli("invert in -o out --include txt", 2).err
    assert "no use" in cli("invert in/a.pdf b.png --include pdf", 2).err


def test_a_heic_gets_jpeg_or_png(cli):
    put("in/a.HEIC", "in/clear.heic")
    cli("invert in -o out")
    assert files_under("out") == ["a.jpg", "clear.png"]
    cli("threshold --otsu in -o masks")
    assert files_under("masks") == ["a.png", "clear.png"]


def test_a_clash_lengthens_the_name_of_the_rarer_format(cli):
    put("in/a.HEIC", "in/a.jpg", "in/b.ico", "in/b.tga")
    assert "a.HEIC.jpg" in cli("invert in -o out").err
    assert files_under("out") == ["a.HEIC.jpg", "a.jpg", "b.ico", "b.tga"]
    assert_near(load("out/a.jpg"), 255 - load("in/a.jpg"), 8)
    cli("invert in -o pngs --format png --resume")
    assert files_under("pngs") == ["a.HEIC.png", "a.png", "b.png", "b.tga.png"]
    assert "0 done, 4 skipped" in cli("invert in -o pngs --format png --resume").err


@pytest.mark.parametrize(
    "options, made",
    [
        ("--in-place", ["a.heic.jpg", "b.jpg"]),
        ("--suffix _s", ["a_s.jpg", "a.heic_s.jpg", "b_s.jpg", "c_s.tga"]),
        ("--format png", ["a.png", "a.heic.png", "b.png", "c.png"]),
    ],
)
def test_outputs_beside_their_inputs_are_stable(cli, options, made):
    inputs = ["a.heic", "a.jpg", "b.heic", "c.tga"]
    put(*(f"in/{name}" for name in inputs))
    for _ in range(2):
        cli(f"invert in -o in --resume {options}")
        assert files_under("in") == sorted(inputs + made)
        for name in made:
            assert np.abs(255.0 - np.asarray(Image.open(f"in/{name}")) - ramps()).mean() < 5


def test_an_input_that_gives_way_is_not_replaced_unasked(cli):
    put("in/a.jpg", "in/b.tga", "alone/b.tga")
    cli("threshold --otsu in -o in")
    assert files_under("in") == ["a.jpg", "a.png", "b.tga", "b.tga.tga"]
    assert_same(Image.open("in/b.tga"), ramps())
    assert "--in-place" in cli("invert alone -o alone", 2).err


def test_a_partner_in_a_rarer_format_counts_only_alone(cli):
    put("in/a.png", "in/b.png", "other/a.tga", "other/a.pdf", "other/b.tga")
    save("other/a.tif", ramps() // 2)
    cli("subtract --with other in -o out")
    assert_same(load("out/a.png"), ramps() - ramps() // 2)
    assert not load("out/b.png").any()
