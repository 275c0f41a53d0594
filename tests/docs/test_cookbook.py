"""Runs the cookbook's jobs that have a picture, and checks what each is for."""

import csv
import difflib
import json
import re
import shutil
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
import rasterio
from PIL import Image, ImageOps
from scipy import ndimage
from skimage import data, filters, metrics, restoration

from scripts import draw_samples as drawn
from tests.support.command import files_under, load, process, save
from tests.support.images import ROOT, SAMPLES

PAGE = (ROOT / "docs/cookbook.md").read_text(encoding="utf-8")
# A job has the number of its picture. Those without one are in test_everyday_jobs.py.
JOBS = [job for job in PAGE.split("\n### ") if "pictures/job-" in job]
SECTIONS = {int(re.search(r"pictures/job-(\d+)", job)[1]): job for job in JOBS}
PHOTOS = ["street", "trip/blurry", "trip/upright"]


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def commands(job):
    blocks = re.findall(r"```sh\n(.*?)```", SECTIONS[job], re.DOTALL)
    return [block.replace("\\\n", " ").removeprefix("clvision ") for block in blocks]


@pytest.fixture(autouse=True)
def in_samples(here, monkeypatch):
    shutil.copytree(ROOT / "examples", here / "examples")
    ignore = shutil.ignore_patterns("out")
    monkeypatch.chdir(shutil.copytree(SAMPLES, here / "sample_images", ignore=ignore))


def seed():
    return np.random.default_rng(7)


def columns(rows, *names):
    return np.array([[float(row[name]) for name in names] for row in rows])


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def upright(path):
    with Image.open(path) as picture:
        return ImageOps.exif_transpose(picture)


def test_each_job_has_a_picture_and_what_it_links_to_exists():
    assert len(SECTIONS) == len(JOBS) == 20
    for job, section in SECTIONS.items():
        assert f"(pictures/job-{job}.webp)" in section
        for link in re.findall(r"\]\((.*?)\)", section):
            assert (ROOT / "docs" / link.partition("#")[0]).exists()


def test_1_the_scan_is_level_clean_and_trimmed(cli):
    [command] = commands(1)
    cli(command)
    page = load("out/page.png")
    assert set(np.unique(page)) == {0, 255}
    assert Image.open("out/page.png").info["dpi"] == pytest.approx((200, 200), abs=0.01)

    parts = ndimage.label(page == 0, np.ones((3, 3)))[0]
    areas = np.bincount(parts.ravel())[1:]
    grid = parts == areas.argmax() + 1
    across = np.flatnonzero(grid.any(0))[10:-10]
    slope = np.polyfit(across, grid.argmax(0)[across], 1)[0]
    assert abs(np.degrees(slope)) < 0.1, f"it was skewed by {drawn.PAGE_SKEW}"

    # Nothing is left of the dust, the shade or the sheet's edge.
    typed = cv2.boundingRect((drawn.reduced(drawn.typeset()) < 128).astype("uint8"))[2:]
    left, top, *size = cv2.boundingRect(~page)
    assert size == pytest.approx(typed, abs=3)
    assert (left, top, page.shape) == (20, 20, (size[1] + 40, size[0] + 40))


@needs("tesseract")
def test_1_tesseract_reads_more(cli, monkeypatch):
    monkeypatch.setenv("OMP_THREAD_LIMIT", "1")
    words = " ".join(
        ["River Woodland Survey", *drawn.PAGE_TEXT, *sum(drawn.PAGE_TABLE, ())]
    ).split()

    def share_read(path):
        text = subprocess.run(["tesseract", path, "-"], capture_output=True, text=True, check=True)
        matcher = difflib.SequenceMatcher(None, words, text.stdout.split(), autojunk=False)
        return sum(block.size for block in matcher.get_matching_blocks()) / len(words)

    cli(commands(1)[0])
    assert share_read("page.png") < 0.7 < 0.9 < share_read("out/page.png")


def test_2_the_rules_go_and_the_text_stays(cli):
    [command] = commands(2)
    cli(command)
    np.testing.assert_array_equal(load("out/table.png"), drawn.table(ruled=False))


def test_3_each_cell_is_found_once_and_measured(cli):
    [command] = commands(3)
    cli(command)
    table = np.genfromtxt("out/cells.csv", delimiter=",", names=True)
    assert len(table) == drawn.CELL_COUNT
    rng = seed()
    rng.normal(size=(480, 640))  # the picture's grain was drawn before its cells
    for x, y, radius in drawn.cell_discs(rng):
        [cell] = table[np.hypot(table["x"] - x, table["y"] - y) < 1.5]
        assert cell["area"] == pytest.approx(np.pi * radius**2, rel=0.12)
        assert cell["mean"] > 120
    assert np.ptp(load("out/cells.png"), axis=2).any()


def test_3_there_are_24_coins(cli):
    [first] = re.findall(r"`(tophat .*?)`", SECTIONS[3])
    save("cells.png", data.coins())
    cli(f"{first} {commands(3)[0]}")
    coins = np.genfromtxt("out/cells.csv", delimiter=",", names=True)
    assert len(coins) == 24
    assert (coins["area"] > 0.7 * coins["width"] * coins["height"]).all()


def test_3_a_dim_image_is_drawn_on_a_brighter_copy(cli):
    first, last = re.findall(r"`(colorize then .*?|--draw --on .*?)`", SECTIONS[3])
    save("cells.png", load("cells.png").astype("uint16") * 4)
    cli(f"{first} {commands(3)[0].replace('--draw', last)}")
    assert np.median(load("out/cells.png")[load("cells.png") > 600]) > 128
    assert len(table_in("out/cells.csv")) == drawn.CELL_COUNT


def test_4_classes_grow_and_none_is_invented(cli):
    grow, _ = commands(4)
    cli(grow)
    before, after = Image.open("classes.png"), Image.open("out/classes.png")
    assert after.mode == "P" and after.getpalette() == before.getpalette()
    before, after = np.asarray(before), np.asarray(after)
    assert set(np.unique(after)) == {0, *drawn.CLASS_COLOURS}
    nearest = ndimage.distance_transform_edt(before == 0)
    np.testing.assert_array_equal(after > 0, nearest <= 12)
    for index in drawn.CLASS_COLOURS:
        assert (ndimage.distance_transform_edt(before != index) == nearest)[after == index].all()


def test_4_a_trimap_is_unsure_near_the_outlines(cli):
    cli(commands(4)[1])
    mask = np.asarray(Image.open("classes.png")) > 0
    depth = ndimage.distance_transform_edt(mask) + ndimage.distance_transform_edt(~mask)
    np.testing.assert_array_equal(load("out/trimap.png"), np.where(depth < 5.5, 128, 255 * mask))


def test_5_thumbnails_are_upright_and_made_once(cli):
    [command] = commands(5)
    cli(command)
    assert files_under("out/thumbnails") == [f"{name}.jpg" for name in PHOTOS]
    for name, size in zip(PHOTOS, [(160, 120), (160, 120), (120, 160)], strict=True):
        expected = upright(f"photos/{name}.jpg").resize(size, Image.Resampling.LANCZOS)
        thumbnail = upright(f"out/thumbnails/{name}.jpg")
        assert thumbnail.size == size
        luma = (np.asarray(picture.convert("L")) for picture in (expected, thumbnail))
        assert metrics.peak_signal_noise_ratio(*luma) > 30

    shutil.copy("photos/street.jpg", "photos/new.jpg")
    cli(f"{command} --report report.jsonl")
    fates = {row["input"]: row["status"] for row in json_lines(Path("report.jsonl").read_text())}
    assert fates == {"photos/new.jpg": "ok"} | {f"photos/{name}.jpg": "skipped" for name in PHOTOS}


def test_6_edges_are_opencvs_and_a_bad_file_stops_nothing(cli):
    [command] = commands(6)
    Path("photos/cut.jpg").write_bytes(Path("photos/street.jpg").read_bytes()[:9000])
    cli(command, status=1)
    report = json_lines(Path("out/edges.jsonl").read_text())
    assert [row["input"] for row in report if row["status"] != "ok"] == ["photos/cut.jpg"]
    assert files_under("out/edges") == [f"{name}.png" for name in PHOTOS]
    small = cv2.resize(cv2.imread("photos/street.jpg"), (320, 240), interpolation=cv2.INTER_AREA)
    expected = cv2.Canny(small[..., ::-1], 100, 200)
    assert expected.any()
    np.testing.assert_array_equal(load("out/edges/street.png"), expected)


def test_7_the_blurry_photo_has_the_least_spread(cli):
    [command] = commands(7)
    files = files_under(".")
    spread = {row["file"]: float(row["stddev"]) for row in cli(command).rows}
    assert files_under(".") == files
    assert list(spread) == [f"photos/{name}.jpg" for name in PHOTOS]
    for name, value in spread.items():
        luma = (cv2.imread(name) @ (0.0722, 0.7152, 0.2126)).round()
        assert value == pytest.approx(ndimage.laplace(luma, mode="nearest").std(), rel=0.02)
    assert 5 * spread.pop("photos/trip/blurry.jpg") < min(spread.values())


def test_8_points_move_against_the_pan():
    [command] = commands(8)
    rows = json_lines(process(command.removeprefix("clvision ")).out)
    seen = {row["id"] for row in rows if row["frame"] == 0}
    for frame in range(1, drawn.PAN_FRAMES):
        alive = [row for row in rows if row["frame"] == frame and row["tracking_status"]]
        followed = [row for row in alive if row["id"] in seen]
        moves = columns(followed, "x", "y") - columns(followed, "from_x", "from_y")
        assert len(alive) == 50 and len(followed) >= 40
        assert np.median(-moves, 0) == pytest.approx(drawn.PAN, abs=0.1)
        assert (np.abs(moves + drawn.PAN).max(1) < 0.5).mean() > 0.85
        seen |= {row["id"] for row in alive}
    assert len(seen) > 50


def assert_boxes_hold(rows, cars):
    boxes = columns(rows, "left", "top", "width", "height")
    np.testing.assert_allclose(boxes, np.add(cars, (-5, -5, 10, 10)), atol=2)


def test_9_each_car_gets_a_box(cli):
    fixed, running = commands(9)
    assert_boxes_hold(cli(fixed).rows, drawn.CARS)
    assert (load("out/cars.png") != load("cars.png")).any()

    rows, frames = cli(running).rows, range(1, drawn.DRIVE_FRAMES)
    assert [int(row["frame"]) for row in rows] == list(frames)
    assert_boxes_hold(rows, [(drawn.DRIVE_STEP * n, *drawn.CARS[0][1:]) for n in frames])


def test_10_cells_are_as_bright_as_under_even_light(cli):
    correct, average = commands(10)
    cli(correct)
    frame = load("out/frame.tif")
    assert frame.dtype == "uint16"
    # The top-hat's floor is the lowest of the noise, a few hundred counts down.
    np.testing.assert_allclose(frame, drawn.CELL_PEAK * drawn.glow(seed()), atol=600)

    cli(average)
    np.testing.assert_allclose(load("out/dark.tif"), load("darks.tif").mean(0))
    np.testing.assert_array_equal(load("out/dark.tif"), load("dark.tif"))


def test_10_clipping_is_reported_by_way_of_floats(cli):
    [last] = re.findall(r"`(then depth .*?)`", SECTIONS[10])
    command = f"{commands(10)[0].partition('then tophat')[0]} {last} frame16.png out.tif"
    assert "clip" not in cli(command.replace("30000", "30000 --to f32")).err
    assert "clip" in cli(command.replace("30000", "60000 --to f32")).err


def test_11_changes_are_counted_shown_and_fail_the_command(cli):
    [command] = commands(11)
    [row] = cli(command, status=4).rows
    old, new = load("scene.png"), load("cars.png")
    changed = (old != new).any(2)
    assert int(row["changed"]) == changed.sum() > 0
    assert float(row["psnr"]) == pytest.approx(metrics.peak_signal_noise_ratio(old, new))
    ssim = metrics.structural_similarity(old, new, channel_axis=2)
    assert float(row["ssim"]) == pytest.approx(ssim, abs=1e-5)
    np.testing.assert_array_equal((load("out/diff.png") == (255, 0, 0)).all(2), changed)

    shutil.copy("scene.png", "cars.png")
    assert cli(command).rows[0]["changed"] == "0"


def test_12_the_board_is_square_and_white(cli):
    [command] = commands(12)
    cli(command)
    board = load("out/whiteboard.png")
    assert board.shape[1::-1] == drawn.BOARD_SIZE
    ink = board.min(2) < 128
    left, top, right, bottom = drawn.BOARD_FRAME
    assert ink[[top + 1, bottom - 1], left + 1 : right].all()
    assert ink[top + 1 : bottom, [left + 1, right - 1]].all()
    bare = ndimage.distance_transform_edt(~ink) > 8
    assert bare.mean() > 0.5 and np.percentile(board[bare], 1, axis=0).min() > 240
    # The boxes are still red, green and blue.
    assert [board[151, 128 + 170 * box].argmax() for box in range(3)] == [0, 1, 2]


def test_13_each_nucleus_has_its_foci(cli):
    for command in commands(13):
        cli(command)
    foci, nuclei = (
        np.genfromtxt(f"out/{n}.csv", delimiter=",", names=True) for n in ("foci", "nuclei")
    )
    assert nuclei["sum"].tolist() == list(drawn.FOCI)
    assert np.bincount(foci["label"].astype(int)).tolist() == [0, *drawn.FOCI]


def test_14_the_text_is_nearer_to_what_it_was(cli):
    [command] = commands(14)
    cli(command)
    before, after = (
        np.std(load(name) - drawn.in_focus()) for name in ("blurred.png", "out/sharp.png")
    )
    assert after < before
    mirrored, psf = np.pad(load("blurred.png") / 1, 100, "symmetric"), load("psf.png") / 1
    expected = restoration.richardson_lucy(mirrored, psf / psf.sum(), 50, clip=False)
    assert abs(load("out/sharp.png") - expected[100:-100, 100:-100].clip(0, 255)).max() < 1


def table_in(path):
    with open(path, encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_15_each_channel_is_measured_under_the_nuclei(cli):
    cli(*commands(15))
    labels, rows = load("out/nuclei.tif"), table_in("out/intensities.csv")
    assert len(rows) == len(drawn.FOCI)
    for number, channel in enumerate(drawn.channels(seed())):
        means = ndimage.mean(channel, labels, range(1, 7))
        assert columns(rows, f"mean_{number}")[:, 0] == pytest.approx(means)
    assert columns(rows, "area")[:, 0] == pytest.approx(np.bincount(labels.ravel())[1:] / 16)


def test_16_the_figure_has_the_luts_and_a_true_bar(cli):
    cli(*commands(16))
    figure = load("out/figure.png")
    assert (figure == 255).all(axis=2).sum(axis=1).max() == 80
    red, _, blue = figure[92, 240].tolist()
    assert red < 10 and blue > 230


def test_17_the_tissues_area_is_in_square_microns(cli):
    cli(*commands(17))
    areas = columns(table_in("out/tissue.csv"), "area")
    assert len(areas) == 2
    assert areas.sum() == pytest.approx(drawn.tissue(1024).sum() * 64, rel=0.02)


def test_18_the_ndvi_lies_where_its_bands_do(cli):
    for command in commands(18):
        cli(command)
    with rasterio.open("bands.tif") as bands, rasterio.open("out/ndvi.tif") as ndvi:
        assert (ndvi.crs, ndvi.transform) == (bands.crs, bands.transform)
        red, infrared = bands.read([3, 4], masked=True).astype("float64")
        expected = ((infrared - red) / (infrared + red)).filled(np.nan)
        np.testing.assert_allclose(ndvi.read(1), expected, atol=1e-6)


def test_19_each_nucleus_has_its_volume_and_centre(cli):
    cli(*commands(19))
    rows = columns(table_in("out/volumes.csv"), "z", "y", "x", "volume")
    assert len(rows) == len(drawn.NUCLEI)
    for *centre, _ in drawn.NUCLEI:
        assert (np.linalg.norm(rows[:, :3] - centre, axis=1) < 0.5).sum() == 1
    sigmas = np.divide(0.5, drawn.VOXEL)
    smooth = ndimage.gaussian_filter(load("nuclei.tif") / 1, sigmas, mode="nearest", truncate=3)
    voxels = smooth.round().astype("uint8")
    expected = (voxels > filters.threshold_otsu(voxels)).sum() * np.prod(drawn.VOXEL)
    assert rows[:, 3].sum() == pytest.approx(expected, rel=1e-3)


def test_20_the_stack_comes_nearer_the_truth(cli):
    cli(*commands(20))
    before, after = (
        np.square(load(name) - drawn.nuclei()).mean()
        for name in ("nuclei.tif", "out/deconvolved.tif")
    )
    assert after < before / 1.5
