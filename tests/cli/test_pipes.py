import io
import os
import pty
import shutil
import subprocess

import imagecodecs
import numpy as np
import pytest
import tifffile

import clvision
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
