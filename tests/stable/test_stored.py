"""Files that users keep: recipes, `--resume` state, reports, and clvision's own tags.

The folders beside this file were written by earlier versions. Never make them again.
"""

import json
import shutil
from pathlib import Path

import pytest
import tifffile

import clvision
from tests.support.command import load
from tests.support.images import assert_same

HERE = Path(__file__).parent
# The N-th was run with `-o out/N --resume`, and its table, if it has one, is out/N.jsonl.
LINES = (HERE / "version-2/lines.txt").read_text().splitlines()
SOFTWARE, MAXIMUM, DURATION, PLAYS = 305, 281, 65100, 65101


@pytest.fixture
def version_2(here):
    shutil.copytree(HERE / "version-2", here, dirs_exist_ok=True)


def test_a_recipe_and_resume_state_of_version_1(cli, here):
    shutil.copytree(HERE / "version-1", here, dirs_exist_ok=True)
    table = (here / "table.csv").read_bytes()
    again = cli("--recipe recipe.txt in -o out --resume --report new.jsonl")
    assert "0 done, 2 skipped" in again.err and again.out == table
    assert (here / "new.jsonl").read_text() == (here / "report.jsonl").read_text()
    assert cli("--recipe recipe.txt in -o new").out == table
    for name in ("a.png", "b.png"):
        assert_same(load(f"new/{name}"), load(f"out/{name}"))


@pytest.mark.parametrize("number", range(1, len(LINES) + 1))
def test_resume_state_of_version_2(cli, version_2, number):
    line = LINES[number - 1]
    again = cli(f"{line} -o out/{number} --resume")
    assert "0 done, 1 skipped" in again.err
    assert again.out == (Path(f"out/{number}.jsonl").read_bytes() if "--json" in line else b"")


def test_a_recipe_of_version_2(cli, version_2):
    assert cli(f"{LINES[0]} -o new").out == Path("out/1.jsonl").read_bytes()
    assert_same(load("new/a.png"), load("out/1/a.png"))


def test_a_report_and_a_journal_are_written_as_in_version_2(cli, version_2):
    def journal():
        [path] = Path("out/2/.clvision").glob("*.jsonl")
        heading, entry = map(json.loads, path.read_text().splitlines())
        # Fingerprints hold times, and outputs' bytes depend on the encoders' versions.
        return heading, entry | {"inputs": entry["inputs"][0][:2], "outputs": [*entry["outputs"]]}

    stored = journal()
    shutil.rmtree("out/2")
    cli(f"{LINES[1]} -o out/2 --resume")
    assert journal() == stored
    cli(f"{LINES[1]} -o out/2 --resume --report new.jsonl")
    assert Path("new.jsonl").read_text() == Path("report.jsonl").read_text()


def test_a_folder_that_version_2_left_half_done_in_place(cli, version_2):
    assert (load("in-place/a.npy") == 7).all() and (load("in-place/b.npy") == 0).all()
    assert "1 done, 1 skipped" in cli("add --value 7 in-place -o in-place --in-place").err
    assert (load("in-place/a.npy") == 7).all() and (load("in-place/b.npy") == 7).all()


@pytest.mark.parametrize(
    "name, tag, value",
    [
        ("mask", SOFTWARE, "clvision (mask)"),
        ("labels", SOFTWARE, "clvision (labels)"),
        ("palette", SOFTWARE, "clvision (palette)"),
        ("12-bit", MAXIMUM, 4095),
        ("white", MAXIMUM, 255),
        ("timed", DURATION, (40, 1)),
        ("timed", PLAYS, 3),
    ],
)
def test_own_tiff_tags_are_read_and_written_again(cli, version_2, name, tag, value):
    cli(f"tags/{name}.tif copy.tif {'--indexed' if name == 'palette' else ''}")
    for path in (f"tags/{name}.tif", "copy.tif"):
        with tifffile.TiffFile(path) as file:
            assert file.pages[0].tags.valueof(tag) == value
    assert_same(load("copy.tif"), load(f"tags/{name}.tif"))


def test_a_calibrated_palette_is_the_pictures_colours(version_2):
    assert clvision.read("tags/palette.tif").channels == 3


@pytest.mark.parametrize("name", ["imagej.tif", "stack.ome.tif"])
def test_a_stored_stack_keeps_its_axes(version_2, name):
    stack = clvision.read(f"tags/{name}")
    assert (stack.axes, stack.spacing) == ("zyx", (2, 0.5, 0.5))
    assert_same(stack.array(), load("in/stack.tif"))


def test_a_stored_map_keeps_its_place(version_2):
    info = clvision.info("tags/map.tif")
    place = [info[key] for key in ("crs", "map_x", "map_y", "pixel_width", "nodata", "size_c")]
    assert place == ["EPSG:32633", 500000, 5000000, 30, "0", 6]


def test_a_stored_ome_zarr_is_still_a_mask(cli, version_2):
    pytest.importorskip("zarr")
    cli("tags/mask.ome.zarr copy.tif")
    with tifffile.TiffFile("copy.tif") as file:
        assert file.pages[0].software == "clvision (mask)"
    assert_same(load("copy.tif"), load("tags/mask.tif"))
