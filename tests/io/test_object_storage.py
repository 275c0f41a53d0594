"""s3:// as inputs, outputs and folders, against a server on loopback."""

import json
import sys
from pathlib import Path

import imagecodecs
import numpy as np
import pytest
import tifffile

import clvision
from clvision import io
from tests.support.command import load, save
from tests.support.images import assert_same, noise
from tests.support.s3 import KEY, SECRET, TOKEN

pytestmark = pytest.mark.slow


def put_pictures(s3, rng, names):
    pictures = {name: noise(rng, 6, 9) for name in names}
    for name, pixels in pictures.items():
        s3.put(f"in/{name}", imagecodecs.png_encode(pixels))
    return pictures


def picture(s3, key):
    return imagecodecs.png_decode(s3.get(key))


def test_one_object_to_another_and_from_python(s3, cli, rng):
    name = "a b%20+é#?[1].png"
    pixels = put_pictures(s3, rng, [name])[name]
    cli(["invert", f"s3://bucket/in/{name}", f"s3://bucket/{name}"])
    assert_same(picture(s3, name), 255 - pixels)
    cli("invert s3://bucket/in -o s3://bucket/out")
    assert_same(picture(s3, f"out/{name}"), 255 - pixels)
    clvision.write("s3://bucket/b.tif", pixels)
    assert_same(np.asarray(clvision.read("s3://bucket/b.tif")), pixels)
    assert clvision.info("s3://bucket/b.tif")["width"] == 9
    assert not list(Path().iterdir())


def test_a_folder_is_listed_page_by_page_and_resumed(s3, cli, rng):
    pictures = put_pictures(s3, rng, [*(f"{n}.png" for n in range(9)), "deep/er/x.png"])
    s3.put("in/deep/", b"")
    s3.put("in/notes.txt", b"no image")
    s3.put("input/other.png", b"not in that folder")
    line = "invert s3://bucket/in/ -o s3://bucket/out --resume"
    assert "10 done" in cli(line).err
    assert any("continuation-token" in query for _, _, query, _ in s3.requests)
    for name, pixels in pictures.items():
        assert_same(picture(s3, f"out/{name}"), 255 - pixels)
    assert "0 done, 10 skipped" in cli(line).err
    changed = put_pictures(s3, rng, ["3.png"])
    s3.client.delete_object(Bucket="bucket", Key="out/5.png")
    assert "2 done, 8 skipped" in cli(line).err
    assert_same(picture(s3, "out/3.png"), 255 - changed["3.png"])
    assert "10 skipped" in cli("invert s3://bucket/in -o s3://bucket/out --no-clobber").err
    assert not list(Path().iterdir())


def test_local_files_and_objects_mix(s3, cli, rng):
    pictures = put_pictures(s3, rng, ["a.png", "b.png"])
    down = "invert then save s3://bucket/saved then invert s3://bucket/in -o near --resume"
    up = "invert near -o s3://bucket/far/ --resume --report s3://bucket/report.jsonl"
    for line in (down, up):
        assert "2 done" in cli(line).err
        assert "0 done, 2 skipped" in cli(line).err
    assert_same(load("near/b.png"), pictures["b.png"])
    assert json.loads(s3.get("report.jsonl").splitlines()[1])["output"] == "s3://bucket/far/b.png"
    cli("compare --with s3://bucket/saved s3://bucket/far --table s3://bucket/table.csv")
    assert len(s3.get("table.csv").splitlines()) == 3
    s3.put("list.txt", b"s3://bucket/in/b.png\n")
    cli("copy --files-from s3://bucket/list.txt -o listed")
    assert_same(load("listed/b.png"), pictures["b.png"])


def test_a_server_that_fails_in_mid_run_loses_nothing(s3, cli, rng):
    pictures = put_pictures(s3, rng, [f"{n}.png" for n in range(5)])
    seen = set()

    def refusal(method, path):
        seen.add(path)
        return 503 if "/bucket/in/2.png" in seen else None

    s3.refusal = refusal
    line = "invert s3://bucket/in -o s3://bucket/out --resume --jobs 1"
    said = cli(line, 1).err
    assert (
        "2 done, 3 failed" in said and "in/2.png: cannot be read: the server answered 503" in said
    )
    s3.refusal = lambda method, path: None
    assert "3 done, 2 skipped" in cli(line).err
    for name, pixels in pictures.items():
        assert_same(picture(s3, f"out/{name}"), 255 - pixels)


def test_a_server_that_has_gone_is_named(s3, cli):
    s3.http.shutdown()
    s3.http.server_close()
    for line in (
        "copy s3://bucket/a.png a.png",
        "copy s3://bucket/in -o out",
        "info s3://bucket/a",
    ):
        assert "the server cannot be reached" in cli(line, 1).err


def test_a_table_to_draw_must_be_local(s3, cli):
    save("a.png", np.zeros((9, 9), "uint8"))
    s3.put("points.csv", b"x,y\n4,4\n")
    assert "must be a local file" in cli("draw --with s3://bucket/points.csv a.png b.png", 1).err


def test_a_passing_failure_is_tried_again(s3, cli, rng):
    pixels, answers = put_pictures(s3, rng, ["a.png"])["a.png"], iter([500, None, 503])
    s3.refusal = lambda method, path: next(answers, None)
    cli("copy s3://bucket/in/a.png a.png")
    assert_same(load("a.png"), pixels)


def test_only_the_tiles_that_are_needed_are_fetched(s3, cli, rng):
    pixels = noise(rng, 2048, 2048)
    tifffile.imwrite("a.tif", pixels, tile=(256, 256))
    s3.put("a.tif", Path("a.tif").read_bytes())
    cli("crop --region 20x20+1030+1030 s3://bucket/a.tif b.png")
    assert_same(load("b.png"), pixels[1030:1050, 1030:1050])
    ranges = [asked[6:].split("-") for method, _, _, asked in s3.requests if method == "GET"]
    assert sum(int(last) - int(first) for first, last in ranges) < pixels.size / 4


def test_an_object_that_changes_while_it_is_read_is_an_error(s3, here, rng):
    save("a.npy", noise(rng, 1024, 1024))
    s3.put("a.npy", Path("a.npy").read_bytes())
    with io.open_image("s3://bucket/a.npy") as file:
        s3.put("a.npy", Path("a.npy").read_bytes() + b" ")
        with pytest.raises(clvision.FileError, match="changed while it was being read"):
            next(file.frames).pixels()


def test_no_failure_shows_credentials(s3, cli, rng, capfdbinary):
    from clvision.cli.main import Invocation

    save("a.png", put_pictures(s3, rng, ["a.png"])["a.png"])
    for status in (400, 403):
        s3.refusal = lambda method, path, status=status: status
        for line in (
            "copy s3://bucket/in/a.png b.png",
            "copy a.png s3://bucket/b.png",
            "copy s3://bucket/in -o out",
            f"copy s3://{KEY}:{SECRET}@bucket/in/a.png b.png",
        ):
            assert Invocation([*line.split(), "--debug"]).run()
            said = b"".join(capfdbinary.readouterr()).decode()
            assert str(status) in said or "takes no credentials" in said
            assert not any(secret in said for secret in (KEY, SECRET, TOKEN))


def test_what_is_missing_is_named(s3, cli, rng, monkeypatch):
    put_pictures(s3, rng, ["a.png"])
    assert "b.png: cannot be read: no such object" in cli("copy s3://bucket/b.png b.png", 1).err
    assert "no such bucket" in cli("copy s3://other/in -o out", 1).err
    assert "--in-place" in cli("invert s3://bucket/in -o s3://bucket/in/", 2).err
    assert "local files" in cli("invert s3://bucket/in -o s3://bucket/in --in-place", 2).err
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
        monkeypatch.delenv(name)
    assert "no credentials were found" in cli("copy s3://bucket/in/a.png b.png", 1).err
    Path("credentials").write_text("[lab]\naws_access_key_id=dummy\naws_secret_access_key=dummy\n")
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", "credentials")
    monkeypatch.setenv("AWS_PROFILE", "lab")
    cli("copy s3://bucket/in/a.png b.png")
    monkeypatch.setitem(sys.modules, "clvision.io.storage.objects", None)
    told = cli("copy s3://bucket/in/a.png b.png", 2).err
    assert sys.executable in told and '-m pip install "clvision[cloud]"' in told
