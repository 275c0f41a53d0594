"""Several formats from one pass, and `--name`."""

import json
import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from clvision.cli.line import run_options, understand
from clvision.syntax.grammar import Splitter
from tests.support.command import files_under, load, save, words_of
from tests.support.images import assert_same, noise

WIDTHS = "resize --fit 16x then save out then resize --fit 8x in -o out"
BY_WIDTH = "--name '{stem}-{width}.{ext}'"


@pytest.fixture
def tree(here, rng):
    return {name: save(f"in/{name}", noise(rng, 10, 20, 3)) for name in ("a.png", "day/{x}%d.png")}


def report():
    return [json.loads(line) for line in Path("r.jsonl").read_text().splitlines()]


def test_several_formats_are_each_as_if_written_alone(cli, tree):
    cli("invert in -o all --format jpg,webp,tif --quality jpg=80,webp=60 --suffix '_{}'")
    for format, options in {"jpg": "--quality 80", "webp": "--quality 60", "tif": ""}.items():
        cli(f"invert in -o one --format {format} {options} --suffix '_{{}}'")
    assert len(files_under("all")) == 6 and files_under("all") == files_under("one")
    for name in files_under("all"):
        assert Path("all", name).read_bytes() == Path("one", name).read_bytes()


def test_widths_and_formats_with_resume_and_report(cli, tree):
    line = f"{WIDTHS} {BY_WIDTH} --format png,jpg --resume --report r.jsonl"
    cli(line)
    ends = [f"-{width}.{format}" for width in (8, 16) for format in ("png", "jpg")]
    assert files_under("out") == sorted(stem + end for stem in ("a", "day/{x}%d") for end in ends)
    assert load("out/a-8.png").shape == (4, 8, 3) and load("out/a-16.jpg").shape == (8, 16, 3)
    made = report()
    assert made[0]["output"] == "out/a-8.png"
    assert made[0]["outputs"] == [f"out/a{end}" for end in ends]

    assert "0 done, 2 skipped" in cli(line).err
    assert report() == [record | {"status": "skipped"} for record in made]
    os.remove("out/a-16.jpg")
    assert "1 done, 1 skipped" in cli(line).err
    for changed in (line.replace("png,jpg", "png,jpg,tif"), line.replace("{width}", "{width:03}")):
        assert "2 done" in cli(changed).err
    assert {"a-16.tif", "a-016.png"} <= set(files_under("out"))


def test_a_picture_too_small_for_two_widths_is_written_once(cli, here, rng):
    image = save("in/a.png", noise(rng, 3, 6))
    cli(f"{WIDTHS} {BY_WIDTH}")
    assert files_under("out") == ["a-6.png"]
    assert_same(load("out/a-6.png"), image)


def test_two_pictures_of_one_width_replace_nothing(cli, tree):
    save("out/a-20.png", old := np.zeros((1, 1), "uint8"))
    assert "out/a-20.png" in cli(f"save out then invert in/a.png -o out {BY_WIDTH}", 1).err
    save("stack.npy", np.stack([tree["a.png"], ~tree["a.png"]]))
    assert "{frame}" in cli("copy --split stack.npy -o out --name 'a-{width}.png'", 1).err
    assert files_under("out") == ["a-20.png"]
    assert_same(load("out/a-20.png"), old)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("small_{stem}.tif", ["day/small_{x}%d.tif", "small_a.tif"]),
        ("{ext}/{{{stem}}}.{ext}", ["day/png/{{x}%d}.png", "png/{a}.png"]),
        ("{width}x{height:03}/{dir}/{stem}.{ext}", ["20x010/a.png", "20x010/day/{x}%d.png"]),
        ("{dir}/{stem}.{ext}", ["a.png", "day/{x}%d.png"]),
    ],
)
def test_fields(cli, tree, name, expected):
    cli(["copy", "in", "-o", "{out}", "--name", name])
    assert files_under("{out}") == expected


def test_frames_are_named_or_share_the_first_ones_name(cli, here, rng):
    stack = save("s.npy", np.stack([noise(rng, 4, 6, 3) for _ in range(3)]))
    cli("copy --split s.npy -o split --name '{frame:02}_{stem}.png'")
    assert files_under("split") == ["00_s.png", "01_s.png", "02_s.png"]
    assert_same(load("split/02_s.png"), stack[2])
    cli("copy --split s.npy -o both --format png,tif")
    assert files_under("both") == [f"s-000{n}.{e}" for n in range(3) for e in ("png", "tif")]
    cli(f"save whole then crop --region 2x4+0+0 s.npy -o whole {BY_WIDTH}")
    assert_same(load("whole/s-6.npy"), stack)
    assert_same(load("whole/s-2.npy"), stack[:, :, :2])


def test_no_clobber_fills_the_gaps(cli, tree):
    for folder, name, options in (("x", "a.png", ""), ("y", "a-20.png", BY_WIDTH)):
        save(f"{folder}/{name}", old := np.zeros((1, 1), "uint8"))
        line = f"copy in/a.png -o {folder} --format png,tif {options}"
        assert "1 done" in cli(f"{line} --no-clobber").err
        assert_same(load(f"{folder}/{name}"), old)
        assert_same(load(f"{folder}/{name}".replace("png", "tif")), tree["a.png"])
        assert "0 done, 1 skipped" in cli(f"{line} --no-clobber").err
        assert "1 done" in cli(f"{line} --resume").err


def test_outputs_beside_the_inputs_are_not_taken_for_inputs(cli, tree):
    for _ in range(2):
        assert "2 done" in cli(f"invert in -o in {BY_WIDTH}").err
    assert len(files_under("in")) == 4
    save("in/a-7.png", tree["a.png"])
    assert "in/a-7.png" in cli(f"invert in -o in {BY_WIDTH} --in-place", 2).err


def test_in_place_with_a_second_format(cli, tree):
    line = "invert in -o in --format png,tif --resume --report r.jsonl"
    assert "would replace an input" in cli(line, 2).err
    for summary in ("2 done", "0 done, 2 skipped"):
        assert summary in cli(f"{line} --in-place").err
        assert_same(load("in/a.png"), ~tree["a.png"])
        assert_same(load("in/a.tif"), ~tree["a.png"])
        assert report()[0]["outputs"] == ["in/a.png", "in/a.tif"]


def test_numbered_inputs_do_not_clash(cli, here, rng):
    for name in ("1", "2", "1-2", "img10"):
        save(f"in/{name}.png", noise(rng, 2, 3))
    assert "4 done" in cli(f"copy in -o out {BY_WIDTH}").err
    assert "could both" in cli("copy in -o never --name '{stem}{width}.png'", 2).err


def test_tasks_can_be_sent_to_another_process(tree):
    words = Splitter.of(words_of(f"{WIDTHS} {BY_WIDTH} --format png,jpg --preset web"))
    line = understand(words, run_options(words))
    job, tasks = pickle.loads(pickle.dumps((line.job, line.tasks)))
    assert tasks == line.tasks and job.writing == line.job.writing


def test_the_web_preset_picks_a_lossy_format(cli, tree):
    save("in/b.jpg", tree["a.png"])
    cli("in -o out --preset web")
    assert files_under("out") == ["a.webp", "b.jpg", "day/{x}%d.webp"]
    assert (
        b"VP8 " in Path("out/a.webp").read_bytes() and Image.open("out/b.jpg").info["progressive"]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--name '../{stem}.{ext}'", "outside -o"),
        ("--name 'x/../../{stem}.{ext}'", "outside -o"),
        ("--name '/tmp/{stem}.{ext}'", "outside -o"),
        ("--name '.{dir}./{stem}.{ext}'", "outside -o"),
        ("--name '{name}.{ext}'", "{name} is not one of {stem}"),
        ("--name '{stem.upper}.{ext}'", "is not one of"),
        ("--name '{}.png'", "is not one of"),
        ("--name '{stem.png'", "no partner"),
        ("--name '{width:>999}.png'", "only numbers are padded"),
        ("--name '{stem}'", "must end in"),
        ("--name '{stem}-{frame}.png'", "without --split"),
        ("--name '{stem}.png' --split", "needs {frame}"),
        ("--name '{stem}.png' --format jpg", "does not agree"),
        ("--name '{stem}.png' --format jpg,png", "does not agree"),
        ("--name '{stem}.png' --suffix x", "--suffix has no use"),
        ("in/b.png --name 'one.{ext}'", "would both be written"),
        ("in/b.png --name '{width}.{ext}'", "could both be written"),
        ("--format jpg,jpeg", "twice"),
        ("--format jpg,raw", "raw"),
        ("--format jpg,", "is not a format"),
    ],
)
def test_what_is_refused_before_any_work(cli, tree, options, message):
    save("in/b.png", tree["a.png"])
    assert message in cli(f"copy --device none-such in/a.png {options} -o out", 2).err
    assert sorted(os.listdir()) == ["in"]


def test_one_output_takes_one_name_and_format(cli, tree):
    assert "-o DIR" in cli("copy in/a.png o.jpg --format jpg,webp", 2).err
    assert "into a folder" in cli("copy in/a.png o.jpg --name x.jpg", 2).err
    assert "both be written" in cli("save out then invert in -o out --format png,tif", 2).err
