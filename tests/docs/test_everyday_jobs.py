"""Runs the cookbook's jobs that have no picture, and holds them to Pillow and NumPy."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageEnhance, ImageOps, ImageSequence
from skimage import metrics

from tests.support.command import files_under, load, process
from tests.support.images import ROOT, SAMPLES, assert_same

JOBS = (ROOT / "docs/cookbook.md").read_text(encoding="utf-8").split("\n### ")[1:]
SECTIONS = dict(job.split("\n", 1) for job in JOBS if "pictures/job-" not in job)
PHOTOS = ["street.jpg", "trip/blurry.jpg", "trip/upright.jpg"]


@pytest.fixture(autouse=True)
def in_samples(here, monkeypatch):
    shutil.copytree(ROOT / "examples", here / "examples")
    ignore = shutil.ignore_patterns("out")
    monkeypatch.chdir(shutil.copytree(SAMPLES, here / "sample_images", ignore=ignore))


def commands(*titles):
    block = "".join(re.findall(r"```sh\n(.*?)```", "".join(map(SECTIONS.get, titles)), re.DOTALL))
    return [line.removeprefix("clvision ") for line in block.replace("\\\n", " ").splitlines()]


def shown(path):
    return ImageOps.exif_transpose(Image.open(path))


def assert_alike(path, expected, decibels=28):
    luma = (np.asarray(picture.convert("L")) for picture in (expected, shown(path)))
    assert shown(path).size == expected.size
    assert metrics.peak_signal_noise_ratio(*luma) > decibels, path


def test_every_section_has_a_test_here():
    source = Path(__file__).read_text(encoding="utf-8")
    assert SECTIONS and [title for title in SECTIONS if f'"{title}"' not in source] == []


def test_thumbnails_and_datasets(cli):
    for command in commands("Make square thumbnails", "Letterbox a dataset and its masks"):
        cli(command)
    for name in PHOTOS:
        photo = shown(f"photos/{name}")
        square = ImageOps.fit(photo, (128, 128), Image.Resampling.BOX, centering=(0.5, 0))
        assert_alike(f"out/squares/{name}", square, 24)
        boxed = ImageOps.pad(photo, (640, 640), Image.Resampling.BILINEAR, (114, 114, 114))
        assert_alike(f"out/images/{name}", boxed)
    before, after = Image.open("classes.png"), Image.open("out/masks/classes.png")
    assert after.mode == "P" and after.getpalette() == before.getpalette()
    assert_same(np.asarray(after), np.asarray(ImageOps.pad(before, (640, 640), 0)))


def test_for_a_web_site(cli):
    for command in commands("Publish on a web site"):
        cli(command)
    street = shown("photos/street.jpg")
    assert len(files_under("out/site")) == 9
    for width in (150, 300, 600):
        smaller = street.resize((width, (3 * width + 2) // 4), Image.Resampling.BOX)
        for extension, format in (("jpg", "JPEG"), ("webp", "WEBP"), ("avif", "AVIF")):
            assert Image.open(f"out/site/street-{width}.{extension}").format == format
            assert_alike(f"out/site/street-{width}.{extension}", smaller, 24)
    assert 19_000 < os.path.getsize("out/small.jpg") <= 20 * 1024
    for name in PHOTOS:
        assert_alike(f"out/public/{name}", shown(f"photos/{name}"))
        assert os.path.getsize(f"out/public/{name}") < os.path.getsize(f"photos/{name}")
    assert_same(load("out/private.jpg"), load("photos/street.jpg"))

    [options] = re.findall(r"`(--strip .*?orientation)`", SECTIONS["Publish on a web site"])
    cli(f"photos/trip/upright.jpg side.jpg {options}")
    assert_same(np.asarray(shown("side.jpg")), np.asarray(shown("photos/trip/upright.jpg")))


def test_watermarks_captions_and_sheets(cli):
    for command in commands("Add watermarks and captions, and make sheets"):
        cli(command)
    for name in PHOTOS:
        photo = shown(f"photos/{name}").convert("RGBA")
        logo = Image.open("logo.png").resize((photo.width // 5, photo.width // 10))
        logo.putalpha(logo.getchannel("A").point(lambda alpha: round(0.7 * alpha)))
        place = np.subtract(photo.size, logo.size) - np.round(np.multiply(photo.size, 0.02))
        photo.alpha_composite(logo, tuple(map(int, place)))
        assert_alike(f"out/marked/{name}", photo, 38)

    scene = load("scene.png")
    rows, columns = np.nonzero((load("out/caption.png") != scene).any(2))
    assert rows.min() > 400 and abs(columns.min() + columns.max() - 639) <= 1
    assert (load("out/caption.png")[rows.min() :] == 255).all(2).sum() > 500
    gap = np.full((480, 10, 3), 255, "uint8")
    assert_same(load("out/pair.png"), np.hstack([scene, gap, load("cars.png")]))
    sheet = load("out/sheet.png")
    assert 600 < sheet.shape[1] < 640 and sheet[210:].min() < 100
    tiles = [load(f"out/tiles/{name}") for name in files_under("out/tiles")]
    assert_same(np.vstack([np.hstack(tiles[:3]), np.hstack(tiles[3:])]), scene)


def test_transparency(cli):
    for command in commands("Add or remove transparency"):
        cli(command)
    logo = Image.open("logo.png")
    flat = Image.alpha_composite(Image.new("RGBA", logo.size, "white"), logo).convert("RGB")
    np.testing.assert_allclose(load("out/flat.png"), np.asarray(flat), atol=1)
    was, now = np.asarray(logo)[..., 3], load("out/cut-out.png")[..., 3]
    assert (now[was == 0] == 0).all() and (now[was == 255] == 255).all()
    rounded = load("out/rounded.png")
    assert rounded[0, 0, 3] == rounded[-1, -1, 3] == 0
    assert (255 - rounded[..., 3]).sum() / 255 == pytest.approx((4 - np.pi) * 40**2, rel=0.01)


def test_colour(cli):
    adjust, *others = commands("Change colours")
    for command in (adjust, *others):
        cli(command)
    assert (
        np.ptp(load("out/bright.jpg").mean((0, 1)))
        < 8
        < 20
        < np.ptp(load("whiteboard.jpg").mean((0, 1)))
    )
    cli(re.sub(r"--(white-balance|contrast|saturation) \S+", "", adjust))
    assert_alike(
        "out/bright.jpg", ImageEnhance.Brightness(shown("whiteboard.jpg")).enhance(1.2), 38
    )
    red, _, blue = load("out/warm.png").mean((0, 1)) - load("scene.png").mean((0, 1))
    assert red > 0 > blue
    few = Image.open("out/64.png")
    assert few.mode == "P" and len(few.getcolors()) <= 64
    assert_alike("out/64.png", shown("scene.png"), 35)
    cars = load("cars.png")
    inside = (cars[..., 0] > 150) & (cars[..., 1:] <= 110).all(2)
    assert inside.any()
    assert_same(load("out/red.png") == 255, inside)


def test_animations_and_documents(cli):
    for command in commands("Slow an animation, or take a frame", "Clean a scanned PDF"):
        cli(command)
    frames = [np.asarray(f.convert("RGB")) for f in ImageSequence.Iterator(Image.open("pan.gif"))]
    slow = ImageSequence.Iterator(Image.open("out/slow.gif"))
    assert [frame.info["duration"] for frame in slow] == [200] * len(frames)
    assert_same(np.asarray(Image.open("out/frame.png").convert("RGB")), frames[3])
    clean = Path("out/clean.pdf").read_bytes()
    assert b"CCITTFaxDecode" in clean and len(clean) < os.path.getsize("out/scan.pdf") / 4


def test_finding_and_checking(cli):
    duplicates, compare, piped = commands("Find duplicates, and check screenshots")
    groups = [row["group"].removeprefix("photos/") for row in cli(duplicates).rows]
    assert groups == [PHOTOS[0], PHOTOS[0], PHOTOS[2]]
    cli(compare)
    cli(compare.replace("0.95", "0.99"), 4)
    find, line = piped.split(" | clvision ")
    process(line, stdin=subprocess.run(find, shell=True, capture_output=True, check=True).stdout)
    assert files_under("out/found") == [f"photos/{name}" for name in PHOTOS]


def test_aligning_pages_and_outlines(cli):
    for command in commands(
        "Remove drift, and stitch tiles", "Find a page in a photo", "Find outlines and circles"
    ):
        cli(command)
    for result, original, box in (
        ("out/steady.png", "pan.gif", (45, 25, 200, 140)),
        ("out/back.png", "whiteboard.jpg", (90, 70, 580, 385)),
    ):
        pair = (np.asarray(shown(path).convert("L").crop(box)) for path in (result, original))
        assert metrics.peak_signal_noise_ratio(*pair) > 28
    assert load("out/board.png").min(axis=2)[[1, -2]].min() > 70  # none of the wall
    assert_same(load("out/mosaic.tif"), load("cells.png"))
    cells = json.loads(Path("out/cells.geojson").read_text())["features"]
    assert len(cells) == len(cli("circles --radius 8,30 cells.png").rows)
