import os
from pathlib import Path

import pytest

from tests.support.command import files_under, load, process, save
from tests.support.images import assert_same, noise

NAMES = ["in/a.png", "in/deep/a.png", "in/größe #1, b.png"]


@pytest.fixture
def tree(here, rng):
    save("in/unlisted.png", noise(rng, 9, 12))
    return {name: save(name, noise(rng, 9, 12)) for name in NAMES}


@pytest.mark.parametrize(
    "data",
    [
        "\n".join(NAMES).encode(),
        "\0".join(f"./{name}" for name in [".", *NAMES, ""]).removeprefix("./").encode(),
        ("\r\n\r\n".join(NAMES) + "\r\n \r\n").encode("utf-8-sig"),
        "\r\n".join(NAMES).encode("utf-16"),
        "\r".join(NAMES).encode(),
        "".join(f'"{name}" \n' for name in NAMES).encode(),
        "\n".join(["in", *NAMES, "in/deep/", f"./{NAMES[0]}"]).encode(),
    ],
    ids=["lines", "nul", "notepad", "powershell", "cr", "quoted", "folders and repeats"],
)
def test_a_list_as_people_save_it(cli, tree, data):
    Path("list.txt").write_bytes(data)
    cli("invert --files-from list.txt -o out")
    assert files_under("out") == NAMES
    for name, image in tree.items():
        assert_same(load(f"out/{name}"), ~image)


def test_names_from_a_pipe_may_hold_anything(tree, rng):
    names = ["two\nlines.png", " space.png", os.fsdecode(b"caf\xe9.png"), "{stem}.png"]
    for name in names:
        save(name, noise(rng, 2, 2))
    process("copy --files-from - -o out", stdin=b"\0".join(map(os.fsencode, names)))
    assert files_under("out") == sorted(names)


def test_no_name_leads_outside_the_folder(cli, here, tree, monkeypatch):
    monkeypatch.chdir("in/deep")
    Path("list").write_text(f"../a.png\n{here / NAMES[2]}\n")
    cli("--files-from list -o out")
    assert files_under("out") == ["a.png", "größe #1, b.png"]


def test_a_table_a_sequence_and_a_missing_file(cli, tree):
    Path("list").write_text("\n".join(NAMES[::-1]))
    assert [row["file"] for row in cli("stats --files-from list").rows] == NAMES[::-1]
    cli("copy --sequence --files-from list -o all.tif")
    assert_same(load("all.tif")[2], tree[NAMES[2]])
    Path("list").write_text("gone.png\nin/a.png")
    assert "gone.png" in cli("copy --files-from list -o out", 1).err
    assert files_under("out") == ["in/a.png"]


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("copy --files-from list", 2, "needs -o DIR"),
        ("copy --files-from list -o one.png", 2, "name a folder"),
        ("copy --files-from list -o .", 2, "would replace an input"),
        ("copy --files-from list -o out --report list", 2, "would replace an input"),
        ("copy --files-from in/a.png -o out", 2, "an image's name"),
        ("max --with - --files-from - -o out", 2, "standard input"),
        ("copy --files-from gone -o out", 1, "gone: cannot be read"),
        ("copy --files-from empty -o out", 1, "names no file"),
    ],
)
def test_what_is_refused(cli, tree, line, status, message):
    Path("list").write_text(NAMES[0])
    Path("empty").write_text("\n")
    assert message in cli(line, status).err
    assert not os.path.exists("out")
