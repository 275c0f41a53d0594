"""HEIC, JPEG 2000, TGA, ICO, Radiance HDR, OpenEXR and animated PNG, against other libraries."""

import io
import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import cv2
import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms, ImageSequence

import clvision
from tests.support.command import environment, load, process, save
from tests.support.images import (
    PUBLIC,
    assert_near,
    assert_same,
    needs_public_data,
    noise,
    ramps,
)

PROFILE = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
pytestmark = pytest.mark.filterwarnings("ignore::clvision.ClvisionWarning")


@pytest.fixture
def heif():
    return pytest.importorskip("pillow_heif")


@pytest.fixture
def exr():
    return pytest.importorskip("OpenEXR")


def save_heic(heif, path, pixels, mode="RGB", **options):
    file = heif.from_bytes(mode, pixels.shape[1::-1], pixels.tobytes())
    file.save(path, quality=-1, chroma=444, **options)


def test_a_heic_is_turned_once_and_keeps_its_tags(cli, heif):
    exif = Image.Exif()
    exif.update({274: 6, 271: "A phone"})
    save_heic(heif, "a.heic", ramps(), exif=exif.tobytes(), icc_profile=PROFILE)
    cli("copy a.heic b.png")
    with Image.open("b.png") as result:
        assert_near(result, np.rot90(ramps(), -1), 2)
        assert (result.getexif()[271], result.getexif().get(274, 1)) == ("A phone", 1)
        assert result.info["icc_profile"] == PROFILE


def test_a_deep_heic_keeps_its_bits_and_code_points(here, heif):
    deep = ramps().astype("uint16") * 257
    save_heic(heif, "a.heic", deep, "RGB;16", color_primaries=9, transfer_characteristics=16)
    image = clvision.read("a.heic")
    assert clvision.info("a.heic")["maximum"] == 1023 and image.metadata.cicp[:2] == (9, 16)
    assert_near(image, deep >> 6, 2)


def test_heic_is_not_written(cli):
    save("a.png", ramps())
    for line in ("copy a.png b.heic", "copy a.png -o out --format heic"):
        assert "HEIC is read, but not written" in cli(line, 2).err


@needs_public_data
def test_a_real_heif(heif):
    assert clvision.read(PUBLIC / "real/samplefilehub.heif").shape == (426, 640, 3)


@pytest.mark.parametrize("extension", ["jp2", "j2k", "tga", "ico"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_pillow_and_clvision_read_each_other(here, rng, extension, channels):
    pixels = noise(rng, 19, 35, channels)
    clvision.write(f"a.{extension}", clvision.Image(pixels, alpha=channels in (2, 4)))
    mode = Image.fromarray(pixels).mode
    assert Image.open(f"a.{extension}").mode == ("RGBA" if extension == "ico" else mode)
    assert_same(Image.open(f"a.{extension}").convert(mode), pixels)
    options = {"ico": {"sizes": [(35, 19)]}, "tga": {"rle": True}}.get(extension, {})
    Image.fromarray(pixels).save(f"b.{extension}", **options)
    image = clvision.read(f"b.{extension}")
    assert_same(image, pixels)
    assert image.alpha == (channels in (2, 4))


def test_a_fourth_channel_is_alpha_unless_its_file_says_otherwise(cli, rng, exr):
    pixels = rng.uniform(0.1, 1, (3, 5, 4)).astype("float32")
    assert_near(clvision.decode(clvision.encode(pixels, "exr")), pixels, 1e-6)
    bands = noise(rng, 3, 5, 4)
    assert clvision.decode(clvision.encode(bands, "jp2")).alpha
    tifffile.imwrite("a.tif", bands, photometric="rgb", extrasamples=[0])
    assert cli("copy a.tif b.jp2").err == "" and not clvision.read("b.jp2").alpha
    assert_same(clvision.read("b.jp2"), bands)
    for name in ("c.png", "c.exr"):
        assert "is not alpha" in cli(f"copy b.jp2 {name}").err


def test_jpeg_2000_depths(rng):
    def stored(pixels, bits):
        return imagecodecs.jpeg2k_encode(pixels, bitspersample=bits, reversible=True)

    counts = noise(rng, 9, 11, 3, "uint16") >> 4
    again = clvision.encode(clvision.decode(stored(counts, 12)), "jp2")
    assert_same(imagecodecs.jpeg2k_decode(again), counts)
    assert again[again.index(b"ihdr") + 14] == 12 - 1
    shallow = noise(rng, 9, 11) >> 4
    assert_same(clvision.decode(stored(shallow, 4)), shallow * 17)
    signed = noise(rng, 9, 11, 1, "int16")
    assert_same(clvision.decode(clvision.encode(signed, "jp2")), signed)


def test_jpeg_2000_quality_trades_size_for_error(rng):
    pixels = ramps(96, 96) // 2 + noise(rng, 96, 96, 3) // 8
    files = [clvision.encode(pixels, "jp2", quality=quality) for quality in (30, 90, None)]
    errors = [np.abs(np.asarray(Image.open(io.BytesIO(f)), int) - pixels).mean() for f in files]
    assert len(files[0]) < len(files[1]) < len(files[2]) and errors[0] > errors[1] > errors[2] == 0


@pytest.mark.skipif(not shutil.which("exiftool"), reason="no exiftool")
def test_jpeg_2000_keeps_metadata(cli):
    exif = Image.Exif()
    exif[271] = "A camera"
    Image.fromarray(ramps()).save("a.jpg", exif=exif, icc_profile=PROFILE, dpi=(300, 2400))
    tagging = ["exiftool", "-q", "-XMP:Title=A title", "-IPTC:By-line=An author", "a.jpg"]
    subprocess.run(tagging, check=True)
    cli("copy a.jpg b.jp2")
    cli("copy b.jp2 c.jpg")
    for name in ("b.jp2", "c.jpg"):
        wanted = ["exiftool", "-s3", "-Make", "-Title", "-By-line", "-ProfileClass", name]
        found = subprocess.check_output(wanted, text=True).splitlines()
        assert found == ["A camera", "A title", "An author", "Display Device Profile"]
        assert np.allclose(Image.open(name).info["dpi"], (300, 2400), atol=0.2)


def test_tga_palettes_comments_and_spare_bits(here, rng):
    paletted = Image.fromarray(noise(rng, 5, 7, 3)).quantize(9)
    paletted.save("a.tga", id_section=b"a note", orientation=1)
    assert_same(clvision.read("a.tga"), np.asarray(paletted.convert("RGB")))
    assert_same(clvision.read("a.tga", indexed=True), np.asarray(paletted))
    clvision.write("b.tga", clvision.read("a.tga"))
    assert Image.open("b.tga").info["id_section"] == b"a note"
    # 32 bits a pixel, of which the header gives none to alpha.
    header = struct.pack("<3B9xHHBB", 0, 0, 2, 2, 1, 32, 0x20)
    opaque = clvision.decode(header + bytes([1, 2, 3, 0, 4, 5, 6, 0]))
    assert np.asarray(opaque).tolist() == [[[3, 2, 1], [6, 5, 4]]]


@pytest.mark.parametrize("coding", ["png", "bmp"])
def test_an_icon_gives_its_largest_size(cli, rng, coding):
    pixels = noise(rng, 48, 48, 4)
    Image.fromarray(pixels).save("a.ico", sizes=[(16, 16), (48, 48)], bitmap_format=coding)
    assert "only the largest" in cli("copy a.ico b.png").err
    assert_same(load("b.png"), pixels)


def test_frames_become_the_sizes_of_an_icon(cli, rng):
    sizes = {side: save(f"in/{side}.png", noise(rng, side, side, 4)) for side in (16, 32, 256)}
    cli("copy --sequence in -o a.ico")
    for side, pixels in sizes.items():
        assert_same(Image.open("a.ico").ico.getimage((side, side)), pixels)
    save("large.png", noise(rng, 2, 257))
    assert "at most 256" in cli("copy large.png b.ico", 1).err


@pytest.mark.parametrize("width", [5, 40])  # narrow pictures have no runs
def test_radiance_against_opencv(here, rng, width):
    light = rng.uniform(1, 50, (7, width, 3)).astype("float32")
    cv2.imwrite("a.hdr", light[..., ::-1])
    image = clvision.read("a.hdr")
    assert_near(image, cv2.imread("a.hdr", cv2.IMREAD_UNCHANGED)[..., ::-1], 50 / 256)
    assert image.metadata.cicp[:2] == (1, 8)
    clvision.write("b.hdr", light)
    assert_near(cv2.imread("b.hdr", cv2.IMREAD_UNCHANGED)[..., ::-1], light, 50 / 128)


def test_radiance_rows_may_run_any_way():
    def first_channel(size):
        pixels = b"".join(bytes([128 + 16 * n, 0, 0, 132]) for n in range(6))
        data = b"#?RGBE\nFORMAT=32-bit_rle_rgbe\n\n" + size + b"\n" + pixels
        return (np.asarray(clvision.decode(data))[..., 0].astype(int) - 8).tolist()

    assert first_channel(b"-Y 2 +X 3") == [[0, 1, 2], [3, 4, 5]]
    assert first_channel(b"+Y 2 +X 3") == [[3, 4, 5], [0, 1, 2]]
    assert first_channel(b"+X 2 +Y 3") == [[2, 5], [1, 4], [0, 3]]
    assert first_channel(b"-X 2 -Y 3") == [[3, 0], [4, 1], [5, 2]]


def test_a_picture_becomes_linear_light_and_comes_back(cli, exr):
    save("a.png", np.array([[[0, 128, 255]]], "uint8"))
    assert "linear light" in cli("copy a.png b.exr").err
    assert_near(exr.File("b.exr").channels()["RGB"].pixels, [[[0, 0.21586, 1]]], 1e-4)
    for steps in ("copy", "color --to srgb"):
        assert "brighter is clipped" in cli(f"{steps} b.exr c.png").err
        assert_near(load("c.png") / 257, [[[0, 128, 255]]], 0.1)
    exr.File({}, {"Y": np.array([[-1, np.nan, 0.21586, 7, np.inf]], "float32")}).write("d.exr")
    cli("copy d.exr e.tga")
    assert np.asarray(Image.open("e.tga")).tolist() == [[0, 0, 128, 255, 255]]


def test_a_profile_is_applied_on_the_way_to_linear_light(exr):
    gamma = clvision.Metadata(png_colour=((b"gAMA", (50_000).to_bytes(4)),))
    image = clvision.Image(np.full((2, 2, 3), 51, "uint8"), metadata=gamma)
    assert_near(clvision.decode(clvision.encode(image, "exr")), np.full((2, 2, 3), 0.04), 1e-3)


def test_exr_alpha_is_premultiplied_and_its_words_are_kept(here, exr):
    stored = np.array([[[0.25, 0.5, 2, 0.5], [0, 0, 0, 0]]], "float16")
    aces = (0.7347, 0.2653, 0.0, 1.0, 0.0001, -0.077, 0.32168, 0.33767)
    header = {"owner": "Someone", "comments": "A note", "chromaticities": aces}
    exr.File(header, {"RGBA": stored}).write("a.exr")
    image = clvision.read("a.exr")
    assert image.alpha and np.asarray(image)[0, 0].tolist() == [0.5, 1, 4, 0.5]
    clvision.write("b.exr", image)
    result = exr.File("b.exr")
    assert_same(result.channels()["RGBA"].pixels, stored.astype("float32"))
    assert (result.header()["owner"], result.header()["comments"]) == ("Someone", "A note")
    assert_near(result.header()["chromaticities"], aces, 1e-5)


def test_exr_layers_windows_and_integers(cli, exr):
    plane = np.ones((2, 3), "float32")
    layers = {f"View.Combined.{name}": plane * n for n, name in enumerate("RGB", 1)}
    corners = {"dataWindow": ((1, 2), (3, 3)), "displayWindow": ((0, 0), (4, 3))}
    windows = {key: tuple(np.array(c, "int32") for c in pair) for key, pair in corners.items()}
    exr.File(windows, {**layers, "View.Depth.Z": plane}).write("a.exr")
    assert "left out: View.Depth.Z" in cli("copy a.exr b.npy").err
    expected = np.zeros((4, 5, 3), "float32")
    expected[2:, 1:4] = 1, 2, 3
    assert_same(load("b.npy"), expected)
    numbers = np.array([[2**32 - 1, 7]], "uint32")
    assert_same(clvision.decode(clvision.encode(numbers, "exr")), numbers)


def test_an_animated_png_has_the_frames_times_and_plays(cli, rng):
    frames = [noise(rng, 12, 20, 4) for _ in range(3)]
    frames.append(frames[-1])
    times = [40, 500, 70_000, 10]
    for number, frame in enumerate(frames):
        metadata = clvision.Metadata(duration=times[number], loops=3, icc=PROFILE)
        clvision.write(f"in/{number}.tif", clvision.Image(frame, alpha=True, metadata=metadata))
    cli("copy --sequence in -o a.png")
    with Image.open("a.png") as result:
        assert result.info["loop"] == 3 and result.info["icc_profile"] == PROFILE
        for number, frame in enumerate(ImageSequence.Iterator(result)):
            assert_same(frame, frames[number])
            assert frame.info["duration"] == times[number]
    assert_same(imagecodecs.apng_decode(Path("a.png").read_bytes()), np.stack(frames))


def test_a_deep_stack_becomes_an_animation_with_a_notice(cli, rng):
    stack = save("a.npy", noise(rng, 3 * 700, 800, 1, "uint16").reshape(3, 700, 800, 1))
    assert "--fps" in cli("copy a.npy b.png").err
    assert_same(imagecodecs.apng_decode(Path("b.png").read_bytes()), stack[..., 0])
    assert cli("copy a.npy b.png --fps 30000/1001").err == ""
    assert Image.open("b.png").info["duration"] == pytest.approx(1001 / 30)
    # A pipe still gets a whole PNG a frame.
    assert process("copy a.npy -").out.count(b"IEND") == 3


def test_frames_that_an_animated_png_cannot_join(cli, rng):
    save("in/1.png", noise(rng, 4, 4, 3))
    save("in/2.png", noise(rng, 4, 4))
    assert "differ in their channels" in cli("copy --sequence in -o a.png", 1).err
    assert not Path("a.png").exists()


@pytest.fixture(params=["heic", "jp2", "j2k", "tga", "ico", "hdr", "exr", "pdf", "mp4", "mkv"])
def a_file(request, here, rng):
    name, pixels = f"a.{request.param}", noise(rng, 64, 80, 3)
    libraries = {"heic": "pillow_heif", "exr": "OpenEXR", "pdf": "pypdfium2"}
    library = pytest.importorskip((libraries | {"mp4": "av", "mkv": "av"}).get(name[2:], "io"))
    if name == "a.heic":
        save_heic(library, name, pixels)
    else:
        clvision.write(name, pixels)
    return Path(name)


def test_a_cut_file_is_an_error(cli, a_file):
    data = a_file.read_bytes()
    for length in (20, 70, len(data) // 2, len(data) * 9 // 10):
        a_file.write_bytes(data[:length])
        ran = cli(f"copy {a_file} b.tif", 1)
        *remarks, last = ran.err.splitlines()
        assert last.startswith(f"clvision: {a_file}: ") and ran.out == b"", (length, ran)
        assert not remarks or a_file.suffix == ".exr"  # its library cannot be told to keep quiet
        assert not Path("b.tif").exists()


def test_the_limit_on_pixels_holds(cli, a_file):
    assert "over the limit of 5000" in cli(f"copy {a_file} b.tif --max-pixels 5000", 1).err


def test_changed_bytes_give_a_picture_or_a_file_error(a_file, rng):
    data = np.frombuffer(a_file.read_bytes(), "uint8")
    refused = 0
    for _ in range(40):
        changed = data.copy()
        changed[rng.integers(0, 200, 4)] = rng.integers(0, 256, 4)
        try:
            assert np.asarray(clvision.decode(changed, max_pixels=10**6)).size
        except clvision.FileError:
            refused += 1
    assert refused


@pytest.mark.slow
def test_content_counts_and_a_pipe_will_do(a_file):
    ran = process("copy - - --format npy", a_file.read_bytes())
    assert_same(np.load(io.BytesIO(ran.out)), np.asarray(clvision.read(a_file)))


@pytest.mark.parametrize(
    "name, content, named",
    [
        ("a.png", b'<?xml version="1.0"?>\n<!-- ' + b"x" * 999 + b" -->\n<svg width='1'/>", "SVG"),
        ("a.svgz", b"\x1f\x8b\x08" + bytes(30), "SVG"),
        ("a.bin", b"\0\0\0\x18ftypcrx \0\0\0\1crx isom", "camera raw"),
        ("a.x3f", b"unknown to the sniffer", "camera raw"),
        ("a", b"8BPS\0\1" + bytes(30), "Photoshop"),
        ("a.avi", b"RIFF\0\0\0\0AVI LIST", "AVI"),
    ],
)
def test_a_known_format_that_is_not_read_is_named(cli, name, content, named):
    Path(name).write_bytes(content)
    err = cli(f"copy {name} b.png", 1).err
    assert named in err and "does not read" in err and "--raw" not in err


def test_a_missing_extra_is_named(here):
    Path("av.py").write_text("raise ModuleNotFoundError(name='av')")
    Path("a.mp4").write_bytes(b"\0\0\0\x10ftypisom\0\0\0\0")
    save("a.png", ramps())
    for line in ("copy a.mp4 b.png", "copy a.png b.webm", "info a.mp4"):
        assert 'pip install "clvision[video]"' in process(line, status=1).err
    assert not Path("b.webm").exists()


def test_unused_formats_load_no_library(here):
    save("a.jpg", ramps())
    script = (
        "import sys, clvision; clvision.write('b.png', clvision.read('a.jpg'));"
        "print(*sorted(set(sys.modules) & {'av', 'OpenEXR', 'pillow_heif', 'pypdfium2', 'PIL'}))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], env=environment()) == b"\n"


def test_a_damaged_exr_gets_one_line(cli, rng, exr):
    plane = rng.random((40, 40), "float32")
    exr.File({"compression": exr.NO_COMPRESSION}, {"Y": plane}).write("a.exr")
    Path("a.exr").write_bytes(Path("a.exr").read_bytes()[:2000])
    ran = cli("copy a.exr b.tif", 1)
    assert not ran.out and ran.err.count("\n") == 1 and "cut short" in ran.err


def test_a_folders_files_that_need_a_missing_extra_are_passed_over(cli, monkeypatch):
    monkeypatch.setattr("clvision.io.formats.format._is_importable", lambda name: False)
    os.makedirs("in/b.zarr")
    Image.new("L", (4, 4)).save("in/a.png")
    for name in ("in/b.zarr/zarr.json", "in/c.nii"):
        Path(name).write_text("{}")
    told = cli("invert in -o out").err
    assert "passed over 2 files" in told and 'pip install "clvision[science]"' in told
