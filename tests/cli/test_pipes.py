import io
import json
import os
import pty
import shutil
import subprocess
from unittest import mock

import imagecodecs
import numpy as np
import pytest
import tifffile

import clvision
from clvision.io.storage.source import Source
from tests.support.command import files_under, load, process, save, started
from tests.support.images import assert_same, noise

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def test_stdin_goes_by_content_and_stdout_is_lossless(here, rng):
    image = save("in.tif", noise(rng, 9, 12, 3))
    ran = process("invert - -", (here / "in.tif").read_bytes())
    assert_same(imagecodecs.png_decode(ran.out), ~image)
    floats = save("in.npy", noise(rng, 9, 12, 1, "float32"))
    assert_same(tifffile.imread(io.BytesIO(process("copy in.npy /dev/stdout").out)), floats)


def test_frames_that_png_cannot_hold_are_a_stream_of_npy(cli, rng):
    stack = save("in.npy", noise(rng, 12, 5, 1, "int16").reshape(3, 4, 5, 1))
    stream = cli("copy in.npy -").out
    process("copy - out.npy", stream)
    assert_same(np.load(io.BytesIO(stream)), stack[0, ..., 0])
    assert_same(load("out.npy"), stack)


def test_each_frame_comes_out_before_the_next_goes_in(rng):
    with started("invert --format pgm - -") as child:
        for image in (noise(rng, 2, 3), noise(rng, 2, 3)):
            header = b"P5\n3 2\n255\n"
            child.stdin.write(header + image.tobytes())
            child.stdin.flush()
            assert child.stdout.read(len(header) + 6) == header + (~image).tobytes()
        child.stdin.write(b"P5\n3 2\n255\nabc")
        assert b"cut short" in child.communicate()[1]
    assert child.returncode == 1


def test_a_reader_that_leaves_early_ends_it_quietly(here, rng):
    save("in.npy", noise(rng, 900, 900))
    with started("copy --format npy in.npy -") as child:
        child.stdout.read(10)
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)


def test_a_terminal_gets_no_image_bytes_and_no_markup(here):
    save("[red]\x1b[2Ja.png", np.zeros((2, 2), "uint8"))
    ours, theirs = pty.openpty()
    with started(["copy", "[red]\x1b[2Ja.png", "-"], stdout=theirs) as child:
        assert b"terminal" in child.communicate()[1] and child.returncode == 2
    with started(
        "stats .", stdout=theirs, stderr=theirs, env={"COLUMNS": 150, "TERM": "xterm"}
    ) as child:
        assert child.wait() == 0
    shown = os.read(ours, 1 << 16)
    assert rb"[red]\x1b[2Ja.png" in shown and b"\x1b[2J" not in shown and b"files/s" in shown


def test_sequence_and_split_are_inverse(cli, rng):
    frames = [save(f"in/f{n}.png", noise(rng, 4, 5)) for n in (1, 2, 10)]
    cli("copy --sequence in/f10.png in/f2.png in/f1.png -o all.tif")
    assert_same(load("all.tif"), np.stack(frames))
    cli("copy --split all.tif out/x.png")
    assert files_under("out") == ["x-0000.png", "x-0001.png", "x-0002.png"]
    assert_same(load("out/x-0002.png"), frames[2])


def test_raw_frames(cli, here, rng):
    frames = noise(rng, 8, 6, 1, "uint16").reshape(2, 4, 6)
    (here / "in.bin").write_bytes(frames.astype("<u2").tobytes())
    assert cli("invert --raw 6x4:gray16le --format raw in.bin -").out == (~frames).tobytes()
    assert "--raw" in cli("invert --raw 7x4:gray16le in.bin o.tif", 1).err


@needs_ffmpeg
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("", "-f image2pipe -c:v png"),
        ("--format ppm", "-f image2pipe -c:v ppm"),
        ("--raw 64x48:rgb24 --format raw:rgb24", "-f rawvideo -pix_fmt rgb24 -s 64x48"),
    ],
)
@pytest.mark.slow
def test_between_two_ffmpegs(ours, theirs):
    def ffmpeg(words, data=None):
        return subprocess.run(
            ["ffmpeg", "-v", "error", *words.split()], input=data, capture_output=True, check=True
        ).stdout

    source, plain = "-f lavfi -i testsrc=size=64x48:duration=0.2", "-f rawvideo -pix_fmt rgb24 -"
    stream = process(f"dilate {ours} - -", ffmpeg(f"{source} {theirs} -")).out
    frames = np.frombuffer(ffmpeg(f"{source} {plain}"), "uint8").reshape(5, 48, 64, 3)
    assert ffmpeg(f"{theirs} -i - {plain}", stream) == clvision.dilate(frames).tobytes()


def test_yuv_in_and_out(cli, here):
    # Limited-range white, then black, with no colour.
    frames = bytes([235] * 8 + [128] * 4 + [16] * 8 + [128] * 4)
    (here / "in.yuv").write_bytes(frames)
    assert cli("copy --raw 4x2:nv12 --format raw:rgb24 in.yuv -").out == bytes(
        [255] * 24 + [0] * 24
    )
    assert (
        cli("invert --raw 4x2:nv12 --format raw:yuv420p in.yuv -").out == frames[12:] + frames[:12]
    )


def test_whatever_is_written_as_yuv_is_coded(cli, here):
    clvision.write("python.raw", save("in/a.png", np.zeros((2, 4, 3), "uint8")), format="raw:nv12")
    cli("save kept then copy in -o out --format raw:nv12")
    for path in ("python.raw", "kept/a.raw", "out/a.raw"):
        assert (here / path).read_bytes() == bytes([16] * 8 + [128] * 4)


def test_a_sequence_names_the_file_that_each_message_is_about(cli, here):
    for level, name in enumerate(("f2.png", "f10.png")):
        save(name, np.full((2, 2), level, "uint8"))
    rows = cli("stats --sequence f10.png f2.png --report report").rows
    named = [(row["file"], row["frame"], row["max"]) for row in rows]
    assert named == [("f2.png", "0", "0"), ("f10.png", "1", "1")]
    report = map(json.loads, (here / "report").read_text().splitlines())
    assert [record["input"] for record in report] == ["f2.png", "f10.png"]
    assert cli("stats --sequence f2.png gone.png", 1).err.startswith("clvision: gone.png: ")


def test_a_sequence_takes_what_is_named_and_loses_none_of_it(cli, rng):
    a, b = (save(f"in/{name}.tif", noise(rng, 4, 5)) for name in "ab")
    cli("copy --sequence in/a.tif in/a.tif -o twice.tif")
    assert_same(load("twice.tif"), np.stack([a, a]))
    for _ in range(2):
        cli("copy --sequence in -o ./in/all.tif")
        assert_same(load("in/all.tif"), np.stack([a, b]))
    assert "-o OUT" in cli("copy --sequence in/a.tif in/b.tif", 2).err
    assert "--in-place" in cli("copy --sequence in/a.tif in/b.tif -o ./in/b.tif", 2).err
    cli("copy --sequence in/a.tif in/b.tif -o in/b.tif --in-place")
    assert_same(load("in/b.tif"), np.stack([a, b]))


@pytest.mark.parametrize("steps", ["copy", "invert", "project --method max"])
def test_a_sequence_reads_in_bands_and_closes_files_as_it_goes(cli, rng, monkeypatch, steps):
    frames = np.stack([save(f"in/{n}.npy", noise(rng, 300, 400)) for n in range(40)])
    reads, at = [], Source.at

    def noted(source, offset, count):
        reads.append((count, len(os.listdir("/dev/fd"))))
        return at(source, offset, count)

    monkeypatch.setattr(Source, "at", noted)
    cli(f"{steps} --sequence in -o out.tif" + " --max-memory 64K" * (steps == "invert"))
    assert_same(load("out.tif"), {"copy": frames, "invert": ~frames}.get(steps, frames.max(0)))
    sizes, open_files = np.transpose(reads)
    assert np.ptp(open_files) < 20
    assert steps != "invert" or sizes.max() <= 64 << 10


def test_no_clobber_spares_every_numbered_file(cli, rng):
    stack = save("in.tif", noise(rng, 8, 5).reshape(2, 4, 5))
    old = save("x-0001.png", noise(rng, 2, 2))
    assert "x-0001.png exists" in cli("copy --split --no-clobber in.tif x.png").err
    assert_same(load("x-0000.png"), stack[0])
    assert_same(load("x-0001.png"), old)
    assert "x-0000.png exists" in cli("copy --split --no-clobber in.tif x.png").err


@pytest.mark.parametrize(
    "line, status, made",
    [
        ("stats in --table PIPE", 0, []),
        ("save out.png then stats in/a.png --table PIPE", 0, ["out.png"]),
        ("save out then stats in --table PIPE", 0, ["out/a.png", "out/b.png"]),
        ("copy in -o out --report PIPE", 0, ["out/a.png", "out/b.png"]),
        ("compare in/a.png in/b.png --table PIPE", 4, []),
        ("stats gone.png in --table PIPE", 1, []),
        ("save out.png then copy in/a.png PIPE", 1, []),
    ],
)
def test_a_reader_that_leaves_loses_no_file_or_status_in_silence(cli, rng, line, status, made):
    for name in "ab":
        save(f"in/{name}.png", noise(rng, 4, 5))
    reader, writer = os.pipe()
    opened = open

    def open_then_leave(path, *args, **options):
        file = opened(path, *args, **options)
        if path == f"/dev/fd/{writer}":
            os.close(reader)
        return file

    with mock.patch("builtins.open", open_then_leave):
        ran = cli(line.replace("PIPE", f"/dev/fd/{writer}"), status)
    os.close(writer)
    assert [path for path in files_under(".") if not path.startswith("in/")] == made
    assert ("out.png was not finished" in ran.err) == line.endswith("png PIPE")


@pytest.mark.slow
def test_a_closed_standard_output(here):
    save("in.png", np.zeros((2, 2), "uint8"))
    closed = {"preexec_fn": lambda: os.close(1)}
    process("invert in.png out.png", **closed)
    for line in ("stats in.png", "invert in.png -", "info in.png", "--help"):
        assert "standard output" in process(line, status=1, **closed).err


def test_help_in_an_encoding_that_lacks_its_signs():
    assert b"diamond" in process("dilate --help", env={"PYTHONIOENCODING": "cp1252"}).out
