import os

import numpy as np
import pytest

import clvision
from tests.support.command import files_under, load, process, save
from tests.support.images import assert_same, noise


@pytest.fixture
def image(here, rng):
    save("b.png", noise(rng, 9, 12))
    return save("a.png", noise(rng, 9, 12))


@pytest.mark.parametrize(
    "line",
    [
        "dilate --radius 2 a.png out.png",
        "dilate a.png out.png --radius=2",
        "--quiet dilate --size 5 a.png -o out.png",
        "dilate then convert then dilate a.png out.png --quiet",
        "dilate --radius 2 -- a.png out.png",
    ],
)
def test_spellings_of_one_job(cli, image, line):
    cli(line)
    assert_same(load("out.png"), clvision.dilate(image, radius=2))


def test_any_word_can_be_a_value_or_a_path(cli, image):
    os.rename("b.png", "then")
    cli("max --with then then add --value -5 a.png -- -out.png")
    want = np.maximum(image, load("./then")).astype(int) - 5
    assert_same(load("./-out.png"), want.clip(0).astype("uint8"))


def test_a_lone_step_takes_two_images_as_paths(cli, image):
    cli("max a.png b.png out.png")
    assert_same(load("out.png"), np.maximum(image, load("b.png")))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("dilte a.png o.png", "did you mean dilate?"),
        ("dilate --raduis 2 a.png o.png", "did you mean --radius?"),
        ("rotate 90 a.png o.png", "clvision rotate --angle 90 a.png o.png"),
        ("fast a.png o.png", "clvision fast --draw a.png o.png"),
        ("dilate --radius two a.png o.png", "--radius: 'two' is not a number"),
        ("dilate --radius 1 --size 3 a.png o.png", "not both"),
        ("dilate a.png o.png --radius", "--radius needs a value"),
        ("dilate --radius 1 --radius 2 a.png o.png", "twice"),
        ("dilate then erode a.png o.png --radius 2", "before the paths"),
        ("dilate a.png then erode o.png", "paths go after the last step"),
        ("dilate then", "needs a step"),
        ("dilate a.png", "no output"),
        ("dilate a.png b.png o.png", "-o DIR"),
        ("dilate a.png o.xyz", "unknown extension .xyz"),
        ("dilate then from edges then copy a.png o.png", "no image is named 'edges'"),
        ("dilate then save s.png a.png o.png", "cannot be last"),
        ("as 1x then copy a.png o.png", "a name is"),
        ("stats then dilate then stats a.png", "a run has only one"),
        ("subtract then copy a.png o.png", "--with X"),
        ("subtract --value 1 --with b.png a.png o.png", "no --with"),
        ("dilate --resume a.png o.png", "--resume has no use"),
        ("dilate --json a.png o.png", "--json has no use"),
        ("dilate --quality 80 a.png o.png", "--quality has no use"),
        ("dilate --quality 0 a.png o.jpg", "--quality"),
        ("dilate --format jpg a.png o.png", "does not agree"),
        ("dilate --max-memory lots a.png o.png", "--max-memory"),
        ("dilate --shard 4/4 . -o out", "--shard"),
        ("stats --table a.png b.png", "an image's name"),
        ("fast --draw a.png -", "--table"),
        ("fast --draw a.png - --table -", "cannot share standard output"),
        ("copy a.png - --report /dev/stdout", "cannot share standard output"),
        ("stats . --report -", "cannot share standard output"),
        ("stats a.png --table t.csv --report ./t.csv", "cannot share t.csv"),
        ("stats --raw 4x4:gray frames.bin --table frames.bin", "would replace an input"),
        ("gray dilate a.png o.png", "gray then dilate"),
        ("gray dilate --radius 2 a.png o.png", "gray then dilate"),
        ("project max a.png o.png", "--method max"),
        ("flip --roi 1x1+0+0 a.png o.png", "see `clvision flip --help`"),
        ("dilate --rad 2 a.png o.png", "did you mean --radius?"),
        ("dilate a.png --in-place", "DIR -o DIR"),
        ("absdiff a.png b.png", "A B OUT"),
        ("devices", "comes first"),
    ],
)
def test_wrong_usage_is_explained_before_anything_happens(cli, image, line, message):
    ran = cli(f"--device none-such {line}", 2)
    assert message in ran.err and len(ran.err.splitlines()) <= 2 and not ran.out
    assert files_under(".") == ["a.png", "b.png"]


def test_images_of_two_sizes(cli, image):
    save("small.png", image[:5])
    assert "12x9 and 12x5" in cli("absdiff a.png small.png o.png", 1).err
    assert "12x5" in cli("compare a.png small.png", 4).err
    assert cli("compare a.png b.png", 4).rows[0]["changed"] != "0"
    assert cli("compare a.png a.png").rows[0]["changed"] == "0"


def test_a_recipe_as_windows_saves_it(cli, here, image):
    save("kit/my #1.png", load("b.png"))
    text = "# grow, then keep the brighter\r\nas start\r\n\r\ndilate \\\r\n  --radius 2  # wide\r\n"
    text += "max --with 'my #1.png' then absdiff --with start\r\n"
    (here / "kit/r.txt").write_bytes(b"\xef\xbb\xbf" + text.encode())
    cli("--recipe kit/r.txt a.png out.png")
    assert_same(
        load("out.png"), np.maximum(clvision.dilate(image, radius=2), load("b.png")) - image
    )


@pytest.mark.parametrize("line", ["dilate --quiet", "dilate x.png", "dilate --size 'x", "nope"])
def test_a_recipes_fault_is_given_by_line(cli, here, image, line):
    (here / "r.txt").write_text(f"invert\n{line}\n")
    assert "r.txt, line 2" in cli("--recipe r.txt a.png out.png", 2).err


def test_help_loads_neither_numpy_nor_opencl_and_needs_no_device():
    for line in ("--help", "gray then dilate --help"):
        ran = process(line, env={"PYTHONPROFILEIMPORTTIME": 1})
        assert b"Grow bright areas" in ran.out
        assert not {"numpy", "pyopencl", "rich"} & {
            row.split("|")[-1].strip() for row in ran.err.splitlines()
        }
