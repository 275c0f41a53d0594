import json
import os
import shutil
import signal
import warnings
from pathlib import Path

import numpy as np
import pytest

import clvision
from clvision.run.listing import expanded
from tests.support.command import files_under, load, save, started, wait_until
from tests.support.images import assert_same, noise


@pytest.fixture
def tree(here, rng):
    names = ("a.png", "deep/b.tif", "größe/画像 1.PNG", "x%d[1].png")
    return {name: save(f"in/{name}", noise(rng, 9, 12)) for name in names}


def statuses(path="report.jsonl"):
    records = map(json.loads, Path(path).read_text().splitlines())
    return {record["input"]: record["status"] for record in records}


def test_a_tree_is_mirrored_and_litter_is_passed_over(cli, here, tree):
    for name in ("Thumbs.db", ".DS_Store", "._a.png", "notes.txt", ".hidden/c.png", "out/old.png"):
        (here / "in" / name).parent.mkdir(exist_ok=True)
        (here / "in" / name).write_text("no image")
    os.symlink("..", "in/deep/loop")
    assert "4 done" in cli("invert in -o in/out").err
    assert files_under("in/out") == sorted([*tree, "old.png"])
    for name, image in tree.items():
        assert_same(load(f"in/out/{name}"), ~image)


def test_a_bad_file_is_named_and_the_rest_are_done(cli, here, tree, rng):
    save("in/half.jpg", noise(rng, 64, 64, 3))
    os.truncate("in/half.jpg", os.path.getsize("in/half.jpg") // 2)
    ran = cli("invert in missing.png -o out --report report.jsonl", 1)
    assert "in/half.jpg" in ran.err and "missing.png" in ran.err and "2 failed" in ran.err
    assert files_under("out") == sorted(tree)
    assert [name for name, fate in statuses().items() if fate == "failed"] == [
        "in/half.jpg",
        "missing.png",
    ]


def test_a_failure_on_the_device_fails_that_file_alone(cli, tree, rng):
    save("in/0-large.png", noise(rng, 300, 300))
    assert (
        "0-large.png: watershed needs the whole"
        in cli("watershed in -o out --max-memory 100K", 1).err
    )
    assert files_under("out") == sorted(tree)


def test_names(cli, here, rng):
    save("in/a.jpg", noise(rng, 9, 12))
    cli("invert then save steps then threshold --value 9 in -o out --suffix _m")
    assert (files_under("steps"), files_under("out")) == (["a_m.jpg"], ["a_m.png"])
    save("in/a.png", noise(rng, 9, 12))
    assert "would both be written to new/a.png" in cli("invert in -o new --format png", 2).err
    assert not (here / "new").exists()


def test_inputs_are_replaced_only_in_place_and_only_once(cli, tree):
    assert "--in-place" in cli("invert in -o in", 2).err
    os.symlink("in", "alias")
    assert "--in-place" in cli("invert in -o alias", 2).err
    for _ in range(2):
        cli("invert in -o in --in-place --resume")
        assert_same(load("in/a.png"), ~tree["a.png"])


def test_no_clobber(cli, tree):
    old = save("out/a.png", np.zeros((1, 1), "uint8"))
    assert "3 done, 1 skipped" in cli("invert in -o out --no-clobber").err
    assert_same(load("out/a.png"), old)


def test_resume_redoes_exactly_what_has_changed(cli, tree, rng):
    def redone(steps="max --with other.png"):
        cli(f"{steps} in -o out --resume --report report.jsonl")
        return [name for name, fate in statuses().items() if fate == "ok"]

    save("other.png", noise(rng, 9, 12))
    cli("max --with other.png in -o out")
    assert redone() == []
    before = os.stat("in/deep/b.tif")
    save("in/deep/b.tif", noise(rng, 9, 12))
    os.utime("in/deep/b.tif", ns=(before.st_atime_ns, before.st_mtime_ns))
    os.remove("out/a.png")
    os.utime("in/x%d[1].png")
    assert redone() == ["in/a.png", "in/deep/b.tif"]
    os.truncate("out/a.png", 20)
    assert redone() == ["in/a.png"]
    save("other.png", noise(rng, 9, 12))
    assert (
        len(redone())
        == len(redone("min --with other.png"))
        == len(redone("min --with other.png --strip"))
        == 4
    )


def test_skipped_files_keep_their_rows(cli, tree):
    first = cli("histogram --draw in -o out --resume")
    again = cli("histogram --draw in -o out --resume")
    assert "4 skipped" in again.err and again.out == first.out and len(first.rows) == 4 * 256


def test_state_of_a_later_version_is_not_guessed_at(cli, here, tree):
    cli("invert in -o out")
    (here / "out/.clvision/9.jsonl").write_text('{"version": 3}\n')
    assert "later clvision" in cli("invert in -o out --resume", 1).err


def test_a_damaged_entry_is_done_again(cli, here, tree):
    line = "histogram --draw in -o out --resume"
    first = cli(line)
    [journal] = (here / "out/.clvision").iterdir()
    entries = list(map(json.loads, journal.read_text().splitlines()))
    entries[1]["inputs"][0].append(7)
    entries[2]["tables"][0][2][0].pop()
    entries[3]["outputs"] = 5
    journal.write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    again = cli(line)
    assert "1 skipped" in again.err and again.out == first.out


def test_many_old_journals_become_one(cli, here, tree):
    cli("invert in -o out")
    [journal] = (here / "out/.clvision").iterdir()
    for number in range(20):
        os.utime(shutil.copy(journal, journal.with_name(f"0{number:02}.jsonl")), (0, 0))
    os.utime(journal, (0, 0))
    assert "4 skipped" in cli("invert in -o out --resume").err
    assert len(list(journal.parent.iterdir())) == 1


def test_shards_cover_the_batch_once(cli, tree):
    files = [row["file"] for n in range(3) for row in cli(f"stats in --shard {n}/3").rows]
    assert sorted(files) == sorted(f"in/{name}" for name in tree)


def test_partners_are_paired_by_path_and_stem(cli, tree, rng):
    partner = save("masks/deep/b.png", noise(rng, 9, 12))
    ran = cli("max --with masks in -o out", 1)
    assert "in/a.png: it has no partner masks/a.*" in ran.err
    assert files_under("out") == ["deep/b.tif"]
    assert_same(load("out/deep/b.tif"), np.maximum(tree["deep/b.tif"], partner))


def test_names_in_tables_stay_text(cli):
    names = ["=1+1.png", "@x.png", 'a,"b".png', "\x1b[31m.png"]
    for name in names:
        save(name, np.zeros((1, 1), "uint8"))
    shown = [row["file"] for row in cli(["stats", *names]).rows]
    assert shown == ["./=1+1.png", "./@x.png", 'a,"b".png', r"\x1b[31m.png"]
    save("nan.npy", np.full((1, 1), np.inf, "float32"))
    assert json.loads(cli("stats nan.npy --json").out)["max"] is None


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_after_an_interruption_outputs_are_whole_and_resume_finishes(cli, here, rng, how):
    images = [save(f"in/{n}.npy", noise(rng, 400, 400, 3)) for n in range(8)]
    os.mkfifo("last.npy")  # never fed, so the run cannot end by itself
    with started("dilate in last.npy -o out --format png") as child:
        wait_until(lambda: len(files_under("out")) >= 2)
        child.send_signal(how)
        assert child.wait(20) == (130 if how == signal.SIGINT else -9)
    for name in files_under("out"):
        assert_same(load(f"out/{name}"), clvision.dilate(images[int(name[0])]))
    present = len(files_under("out"))
    assert f"{present} skipped" in cli("dilate in -o out --format png --resume").err
    assert files_under("out") == [f"{n}.png" for n in range(8)]


def test_a_steps_notice_names_its_file(cli):
    for name in "ab":
        save(f"in/{name}.png", np.full((2, 2), 300, "uint16"))
    notices = cli("depth --to u8 --scale 1 in -o out").err
    assert all(f"in/{name}.png: depth clipped 4 values" in notices for name in "ab")


def test_quality_for_one_format_does_not_make_another_lossy(cli):
    for name in ("a.png", "b.webp"):
        clvision.write(name, np.zeros((2, 2), "uint8"))
    cli("copy a.png -o out --quality 50", 2)
    cli("copy a.png b.webp -o out --compression 3")
    classes = clvision.Image(np.zeros((2, 2), "uint8"), labels=True)
    with warnings.catch_warnings(action="error"):
        clvision.write("classes.png", classes, quality=50)
    with pytest.warns(clvision.ClvisionWarning, match="WebP is lossy"):
        clvision.write("classes.webp", classes, quality=50)


def test_resume_tells_arrangements_of_the_same_files_apart(cli):
    for name, value in (("in/x", 100), ("a", 1), ("b", 20)):
        save(f"{name}.npy", np.full((2, 2), value, "uint8"))
    for last, expected in (("a", 122), ("b", 141)):
        cli(f"add --with a.npy then add --with b.npy then add --with {last}.npy in -o out --resume")
        assert load("out/x.npy")[0, 0] == expected
    for first, second in ("st", "ts"):
        cli(f"save {first} then invert then save {second} then copy in -o out --resume")
        assert (load(f"{first}/x.npy")[0, 0], load(f"{second}/x.npy")[0, 0]) == (100, 155)


@pytest.mark.parametrize("options", ["--suffix _x", "--format tif", "--split"])
def test_outputs_beside_their_inputs_are_no_inputs_next_time(cli, options):
    for name in "ab":
        save(f"p/{name}.npy", np.zeros((2, 2), "uint8"))
    line = f"invert p -o p {options}"
    cli(line)
    complete = files_under("p")
    os.unlink(next(f"p/{name}" for name in complete if name.startswith("b") and name != "b.npy"))
    assert "1 done, 1 skipped" in cli(f"{line} --resume").err
    assert "2 done" in cli(line).err and files_under("p") == complete


def test_a_file_of_the_users_with_an_outputs_name_is_never_replaced(cli):
    save("p/a.npy", np.zeros((2, 2), "uint8"))
    cli("invert p -o p --suffix _x")
    edited = save("p/a_x.npy", np.ones((2, 2), "uint8"))
    assert "would replace an input" in cli("invert p -o p --suffix _x --resume", 2).err
    assert_same(load("p/a_x.npy"), edited)


def test_an_unreadable_folder_and_a_pipe_fail_alone(cli, monkeypatch):
    for name in ("in/a.npy", "in/locked/b.npy", "in/z.npy"):
        save(name, np.zeros((2, 2), "uint8"))
    os.mkfifo("in/x.png")
    os.symlink("loop.png", "in/loop.png")
    scandir = os.scandir

    def refusing(path):  # root may read anything
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    for line in ("invert in -o out", "info in"):
        said = cli(line, 1).err
        assert "in/locked: cannot be listed" in said and "in/x.png: it is a pipe" in said
    assert files_under("out") == ["a.npy", "z.npy"]


def test_a_file_on_one_side_of_a_comparison_is_a_difference(cli):
    for name in ("old/a.npy", "old/sub/b.npy", "new/a.npy"):
        save(name, np.zeros((2, 2), "uint8"))
    for line in ("--with old new", "--with new old", "old new", "new old"):
        ran = cli(f"compare {line}", 4)
        assert "old/sub/b.npy: it has no partner" in ran.err and len(ran.rows) == 1
    cli("compare --with old new/a.npy")


def test_patterns_are_expanded_where_the_shell_does_not(here):
    for name in ("b.npy", "a.npy", "c[1].npy"):
        save(name, np.zeros((2, 2), "uint8"))
    words = ["?.npy", "c[1]*", "none*.npy", "-"]
    assert expanded(words, False) == ["a.npy", "b.npy", "c[1].npy", "none*.npy", "-"]
    assert expanded(words, True) == words


@pytest.mark.parametrize(
    "line",
    [
        "convolve --matrix k.csv then stats in/a.png --table k.csv",
        "convolve --matrix k.csv in -o out --report k.csv",
        "dilate --element in/element.png in -o in --in-place",
        "stats in/a.png --table link.csv",
        "stats in/a.png --table a.zarr/zarr.json",
    ],
)
def test_no_output_replaces_an_options_file_or_a_part_of_an_image(cli, here, line):
    for folder in ("in", "a.zarr"):
        os.mkdir(folder)
    for name in ("a", "element"):
        save(f"in/{name}.png", np.full((3, 3), 255, "uint8"))
    os.symlink("in/a.png", "link.csv")
    for name, content in (("k.csv", b"1,1,1"), ("a.zarr/zarr.json", b"{}")):
        (here / name).write_bytes(content)
    before = {name: (here / name).read_bytes() for name in files_under(".")}
    assert "would replace" in cli(line, 2).err
    assert before == {name: (here / name).read_bytes() for name in files_under(".")}
