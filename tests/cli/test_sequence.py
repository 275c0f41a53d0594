"""`--sequence` and `--split`: which file a row or an error names, and which may be replaced."""

import os
from pathlib import Path

import numpy as np
import pytest

from tests.support.command import files_under, load, save


@pytest.fixture
def frames(here):
    """Each is filled with 10 times one more than its number."""
    names = [f"f/f-{number:04}.png" for number in range(3)]
    for number, name in enumerate(names):
        save(name, np.full((8, 8), 10 * (number + 1), "uint8"))
    return names


def contents():
    return {name: Path("f", name).read_bytes() for name in files_under("f")}


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("stats", [(0, 10), (1, 20), (2, 30)]),
        ("slice --frame=0:-1 then stats", [(0, 10), (1, 20)]),
        ("slice --frame=-2 then stats", [(1, 20)]),
        ("stats then project -o mean.tif", [(0, 10), (1, 20), (2, 30)]),
        ("project then stats", [(2, 20)]),
        ("stats --3d", [(0, 20)]),
        ("slice --frame=1:3 then stats --3d", [(0, 25)]),
    ],
)
def test_a_row_names_the_file_of_its_frame(cli, frames, line, expected):
    rows = cli(f"{line} --sequence f").rows
    assert [(row["file"], float(row["mean"])) for row in rows] == [
        (frames[number], mean) for number, mean in expected
    ]


@pytest.mark.parametrize(
    ("typed", "is_told"),
    [("1 2 10", False), ("1 10 2", False), ("2 1 10", True), ("10 2 1", True)],
)
def test_a_chosen_order_is_not_changed_in_silence(cli, typed, is_told):
    names = [f"{number}.png" for number in typed.split()]
    for name in names:
        save(name, np.zeros((8, 8), "uint8"))
    ran = cli(f"stats --sequence {' '.join(names)}")
    assert [row["file"] for row in ran.rows] == ["1.png", "2.png", "10.png"]
    assert ("sorts its inputs by name" in ran.err) == is_told


def test_an_error_names_a_volume_by_its_first_file(cli, frames):
    ran = cli("crop --region 9x9+0+0 --3d --sequence f -o out.tif", 1)
    assert ran.err.startswith(f"clvision: {frames[0]}: crop")


def test_an_error_names_a_damaged_slice_alone(cli, frames):
    Path(frames[1]).write_bytes(Path(frames[1]).read_bytes()[:-20])
    assert cli("stats --3d --sequence f", 1).err.startswith(f"clvision: {frames[1]}: ")


@pytest.mark.parametrize(
    "line",
    [
        "tile --size 4 --sequence f -o f/f.png",
        "tile --size 4 f/f-0001.png ./f/f.png",
        "save f/f.png then invert f/f-0000.png out.png",
        "add --with f/f-0000.png --in-place --sequence f/f-0002.png -o f/f.png",
    ],
)
def test_split_replaces_no_file_that_is_read(cli, frames, line):
    before = contents()
    assert "could replace f/f-000" in cli(f"{line} --split", 2).err
    assert contents() == before


def test_split_in_place_reads_each_input_before_it_is_replaced(cli, frames):
    cli("tile --size 4 --sequence --split --in-place f -o f/f.png")
    tiles = [load(f"f/{name}") for name in sorted(os.listdir("f"))]
    assert np.array_equal(tiles, [np.full((4, 4), value) for value in np.repeat([10, 20, 30], 4)])


@pytest.mark.parametrize(
    "line", ["--recipe '' IN out.png", "stats --table '' IN", "stats --report '' IN"]
)
def test_an_empty_path_is_refused(cli, frames, line):
    assert "the path is empty" in cli(line.replace("IN", frames[0]), 2).err
