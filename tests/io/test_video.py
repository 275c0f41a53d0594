"""Video, with the ffmpeg command as the maker of inputs and the judge of outputs."""

import json
import shlex
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

import clvision
from tests.support.command import load, process, save
from tests.support.images import SAMPLES, assert_near, assert_same, noise, ramps

pytest.importorskip("av")
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("ffmpeg"), reason="no ffmpeg"),
    pytest.mark.filterwarnings("ignore::clvision.ClvisionWarning"),
]
CLIP = "-f lavfi -i testsrc2=size=64x48:rate={}:duration={}"
# The weights of red and blue in luma.
MATRICES = {"bt709": (0.2126, 0.0722), "smpte170m": (0.299, 0.114), "bt2020nc": (0.2627, 0.0593)}


def ffmpeg(line, stdin=None):
    return subprocess.check_output(["ffmpeg", "-v", "error", "-y", *shlex.split(line)], input=stdin)


def probed(path):
    line = ["ffprobe", "-v", "error", "-of", "json", "-show_streams", "-show_format"]
    found = json.loads(subprocess.check_output([*line, "-show_frames", path]))
    times = [float(frame["pts_time"]) for frame in found["frames"]]
    return found["streams"][0] | {"times": times, "format": found["format"]}


def shown(path, height=48, width=64):
    data = ffmpeg(f"-i {path} -vsync passthrough -f rawvideo -pix_fmt rgb24 -")
    return np.frombuffer(data, "uint8").reshape(-1, height, width, 3)


@pytest.mark.parametrize(
    "matrix, is_full, bits",
    [("bt709", False, 8), ("smpte170m", False, 8), ("bt709", True, 8), ("bt2020nc", False, 10)],
)
def test_the_files_own_matrix_and_range(here, rng, matrix, is_full, bits):
    codes = rng.integers(16 << bits - 8, 236 << bits - 8, (3, 16, 32))
    layout, dtype = ("yuv444p", "uint8") if bits == 8 else ("yuv444p10le", "<u2")
    tags = f"-colorspace {matrix} -color_range {'pc' if is_full else 'tv'}"
    source = f"-f rawvideo -pix_fmt {layout} -s 32x16 {tags} -i -"
    ffmpeg(f"{source} -c:v ffv1 {tags} a.mkv", codes.astype(dtype).tobytes())
    y, u, v = codes / 2 ** (bits - 8)
    luma = y / 255 if is_full else (y - 16) / 219
    (red, blue), span = MATRICES[matrix], 255 if is_full else 224
    r, b = luma + 2 * (1 - red) * (v - 128) / span, luma + 2 * (1 - blue) * (u - 128) / span
    expected = np.dstack([r, (luma - red * r - blue * b) / (1 - red - blue), b]).clip(0, 1)
    white = 255 if bits == 8 else 65535
    assert_near(clvision.read("a.mkv"), expected * white, white / 2**bits * 1.1)


def test_an_untagged_matrix_and_dropped_sound_are_told(cli):
    ffmpeg(f"{CLIP.format(10, 0.3)} -f lavfi -i sine=duration=0.3 -metadata title=Clip a.mp4")
    err = cli("copy a.mp4 b.mov").err
    assert "BT.601 is assumed" in err and "sound" in err
    assert probed("b.mov")["format"]["tags"]["title"] == "Clip"
    assert "sound" not in cli("stats a.mp4").err
    assert cli("copy a.mp4 frames/f.jpg --split").err.count("sound") == 1


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_rotation_is_as_ffmpeg_shows_it(cli, degrees):
    save("a.png", ramps())
    ffmpeg("-i a.png -c:v png plain.mov")
    data = bytearray(Path("plain.mov").read_bytes())
    cos, sin = (round(f(np.radians(degrees))) << 16 for f in (np.cos, np.sin))
    at = data.rindex(b"tkhd") + 44
    data[at : at + 20] = np.array([cos, sin, 0, -sin, cos], ">i4").tobytes()
    Path("a.mov").write_bytes(data)
    ffmpeg("-i a.mov turned.png")
    assert load("turned.png").tolist() != ramps().tolist()
    assert_same(clvision.read("a.mov"), load("turned.png"))
    assert_same(clvision.read("a.mov", orient=False), ramps())


def test_wide_pixels_are_stretched_and_webm_keeps_alpha(here, rng):
    ffmpeg(f"{CLIP.format(1, 1)} -vf setsar=3/2 a.mp4")
    assert clvision.read("a.mp4").shape == (48, 96, 3)
    planes = noise(rng, 16 + 8 + 16, 16)
    source = "-f rawvideo -pix_fmt yuva420p -s 16x16 -i -"
    ffmpeg(f"{source} -c:v libvpx-vp9 -lossless 1 a.webm", planes.tobytes())
    assert_same(np.asarray(clvision.read("a.webm"))[..., 3], planes[-16:])


def test_deep_alpha_runs_from_clear_to_opaque(here):
    planes = np.full((4, 16, 16), 512, "<u2")
    planes[3, :8], planes[3, 8:] = 0, 1023
    ffmpeg("-f rawvideo -pix_fmt yuva444p10le -s 16x16 -i - -c:v ffv1 a.mkv", planes.tobytes())
    assert np.asarray(clvision.read("a.mkv"))[7:9, 0, 3].tolist() == [0, 65535]


@pytest.mark.parametrize("extension", ["mp4", "mov", "mkv", "webm"])
def test_frames_colours_and_rate_survive(cli, extension):
    frames = save("a.npy", np.stack([ramps() // 2 + 10 * n for n in range(12)]))
    assert cli(f"copy a.npy b.{extension} --fps 30000/1001").err == ""
    assert_near(shown(f"b.{extension}").mean((1, 2)), frames.mean((1, 2)), 2.5)
    cli(f"invert b.{extension} c.mp4")
    assert np.abs(255.0 - shown("c.mp4") - frames).mean() < 3
    result = probed("c.mp4")
    assert (result["avg_frame_rate"], result["color_space"]) == ("30000/1001", "bt709")
    row = cli(f"info b.{extension}").rows[0]
    assert (row["frames"], float(row["duration_ms"])) == ("12", pytest.approx(1001 / 30))


@pytest.mark.parametrize("extension", ["mp4", "mkv", "webm"])
def test_uneven_timing_survives(cli, extension):
    first, *rest = (Image.fromarray(ramps() + 20 * n) for n in range(4))
    times = [40, 500, 1000, 70]
    first.save("a.gif", save_all=True, append_images=rest, duration=times, loop=0)
    assert "plays once" in cli(f"copy a.gif b.{extension}").err
    assert probed(f"b.{extension}")["times"] == pytest.approx([0, 0.04, 0.54, 1.54], abs=0.001)
    cli(f"copy b.{extension} c.png")
    assert [f.info["duration"] for f in ImageSequence.Iterator(Image.open("c.png"))] == times


def test_hdr_keeps_its_depth_and_tags(cli):
    tags = "-color_primaries bt2020 -color_trc smpte2084 -colorspace bt2020nc"
    ffmpeg(f"-f lavfi -i color=0xe0c040:size=64x48:d=0.1 -pix_fmt yuv420p10le {tags} a.mp4")
    cli("copy a.mp4 b.mp4")
    result = probed("b.mp4")
    found = [result[key] for key in ("pix_fmt", "color_primaries", "color_transfer", "color_space")]
    assert found == ["yuv420p10le", "bt2020", "smpte2084", "bt2020nc"]
    before, after = (np.frombuffer(ffmpeg(f"-i {n}.mp4 -f rawvideo -"), "<u2") for n in "ab")
    assert_near(after, before, 2)


@pytest.mark.parametrize("extension", ["mp4", "webm"])
def test_an_odd_size_is_kept(cli, extension):
    save("a.png", ramps(47, 63))
    assert "--fps" in cli(f"copy a.png b.{extension}").err
    assert np.abs(shown(f"b.{extension}", 47, 63)[0] - ramps(47, 63).astype(int)).mean() < 4


@pytest.mark.parametrize("extension", ["mp4", "mkv"])
@pytest.mark.slow
def test_pipes_in_and_out(here, extension):
    ffmpeg(f"{CLIP.format(10, 1)} a.{extension}")
    data = Path(f"a.{extension}").read_bytes()
    Path("piped").write_bytes(process(f"invert - - --format {extension}", data).out)
    assert len(shown("piped")) == len(clvision.read("piped").frames) == 10
    assert "cut short" in process("stats -", data[: len(data) * 2 // 3], 1).err


def test_a_cut_or_damaged_clip_leaves_no_output(here):
    ffmpeg(f"{CLIP.format(25, 2)} -movflags faststart a.mp4")
    data = Path("a.mp4").read_bytes()
    middle = len(data) // 2
    for bad in (data[:-300], data[:middle] + bytes(600) + data[middle + 600 :]):
        Path("a.mp4").write_bytes(bad)
        err = process("invert a.mp4 b.mp4 --quiet", status=1).err
        assert err.startswith("clvision: a.mp4: ") and err.count("\n") == 1, err
        assert not Path("b.mp4").exists()


def test_a_clip_that_was_cut_out_of_another(cli):
    ffmpeg(f"{CLIP.format(10, 3)} -g 10 a.mp4")
    ffmpeg("-ss 0.5 -i a.mp4 -c copy edited.mp4")
    ffmpeg("-i a.mp4 -ss 0.3 -c copy -copyinkf late.mkv")
    whole = np.asarray(clvision.read("a.mp4"))
    for name, first in (("edited.mp4", 5), ("late.mkv", 10)):
        assert_same(clvision.read(name), whole[first:])
        assert clvision.info(name)["frames"] == 30 - first
    assert "first key frame" in cli("stats late.mkv").err


def test_a_title_that_is_not_utf_8_stops_nothing(cli):
    ffmpeg(f"{CLIP.format(10, 0.2)} -metadata title=caf\udce9 latin.mkv")
    assert b"caf\xe9" in Path("latin.mkv").read_bytes()
    cli("latin.mkv out.mkv")
    assert probed("out.mkv")["format"]["tags"]["title"] == "caf\ufffd"


def test_sound_alone_is_no_video(cli):
    ffmpeg("-f lavfi -i sine=duration=0.1 a.m4a")
    assert "no video" in cli("stats a.m4a", 1).err


def test_track_follows_a_clip_as_it_does_the_same_frames(cli):
    ffmpeg(f"-i {SAMPLES / 'pan.gif'} -vsync passthrough -pix_fmt rgb24 -c:v png clip.mov")
    rows = [cli(["track", path]).rows for path in ("clip.mov", SAMPLES / "pan.gif")]
    points = [[(row["frame"], row["x"], row["y"]) for row in each] for each in rows]
    assert points[0] == points[1] != []


def test_the_loss_of_light_levels_is_told(cli):
    if b"libx265" not in ffmpeg("-encoders"):
        pytest.skip("this ffmpeg has no x265")
    for settings in ("log-level=0", "log-level=0:max-cll=1000,400"):
        ffmpeg(f"{CLIP.format(5, 0.4)} -c:v libx265 -x265-params {settings} a.mp4")
        assert ("light levels" in cli("copy a.mp4 b.mp4").err) == ("max-cll" in settings)
