"""What viewers show whole is read, with a notice. Missing pixels remain an error."""

import io
import struct

import imagecodecs
import numpy as np
import pytest
import tifffile
from PIL import Image

import clvision
from tests.support.command import load
from tests.support.images import assert_same, noise


def encoded(pixels, format="jpeg", **options):
    Image.fromarray(pixels).save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def inserted(data, before, extra):
    at = data.index(before, data.index(b"\xff\xda"))
    return data[:at] + extra + data[at:]


def adobe(transform):
    return b"\xff\xee\0\x0eAdobe\0\x64\0\0\0\0" + bytes([transform])


@pytest.mark.parametrize(
    ("words", "blemished"),
    [
        ("filler", lambda data: inserted(data, b"\xff\xd2", bytes(20))),
        ("filler", lambda data: inserted(data, b"\xff\xd9", b"\xaa" * 300)),
        ("filler", lambda data: inserted(data, b"\xff\xd9", bytes(range(7, 250, 11)))),
        ("stray bytes", lambda data: data[:20] + b"junk" + data[20:]),
        ("Adobe", lambda data: data[:2] + adobe(2) + data[20:]),
        ("Adobe", lambda data: data[:2] + adobe(77) + data[20:]),
        ("JFIF", lambda data: data[:11] + b"\7" + data[12:]),
        ("EXIF", lambda data: data[:20] + b"\xff\xe1\0\x10Exif\0\0not TIFF" + data[20:]),
    ],
)
@pytest.mark.parametrize("progressive", [False, True])
def test_a_blemished_jpeg(cli, here, rng, words, blemished, progressive):
    data = encoded(noise(rng, 96, 64, 3), restart_marker_rows=1, progressive=progressive)
    (here / "in.jpg").write_bytes(blemished(data))
    assert words in cli("copy in.jpg out.png").err
    assert_same(load("out.png"), imagecodecs.jpeg8_decode(data))
    cli("copy in.jpg out.jpg")
    assert np.abs(load("out.jpg") - load("out.png").astype(int)).mean() < 8


def test_a_blemish_does_not_hide_missing_pixels(cli, here, rng):
    data = encoded(noise(rng, 96, 64, 3), restart_marker_rows=1)
    data = inserted(data, b"\xff\xd0", bytes(20))
    start, end = data.rindex(b"\xff\xd2"), data.rindex(b"\xff\xd3")
    for damaged in (
        data[: start + 50] + data[end:],
        data[:start] + data[end:],
        data[:-60] + data[-2:],
        data[:end] + data[-2:],
    ):
        (here / "in.jpg").write_bytes(damaged)
        assert "missing" in cli("copy in.jpg out.png", 1).err


def test_coded_pixels_that_are_left_over_are_no_filler(cli, here, rng):
    data = encoded(noise(rng, 96, 64, 3))
    (here / "in.jpg").write_bytes(data[:1500] + b"\x28\xa2\x8a" * 100 + data[1800:])
    cli("copy in.jpg out.png", 1)


def test_junk_in_a_tiffs_exif_costs_no_other_tag(cli, here, rng):
    pixels = noise(rng, 9, 12)
    tags = [(315, "s", 0, "Someone"), (34666, "I", 1, 0)]
    tifffile.imwrite("in.tif", pixels, extratags=tags)
    data = (here / "in.tif").read_bytes()
    entry = struct.pack("<HHII", 34665, 4, 1, len(data))
    junk = b"\3\0" + struct.pack("<HHII", 9, 7, 2**31, 8) * 3 + bytes(4)
    (here / "in.tif").write_bytes(data.replace(struct.pack("<HHII", 34666, 4, 1, 0), entry) + junk)
    assert "EXIF" in cli("copy in.tif out.png").err
    assert_same(load("out.png"), pixels)
    assert dict(Image.open("out.png").getexif()) == {315: "Someone"}


@pytest.mark.parametrize(("kind", "status"), [(b"tEXt", 0), (b"tIME", 0), (b"tRNS", 1)])
def test_a_bad_checksum_matters_only_where_the_picture_does(cli, here, rng, kind, status):
    data = encoded(noise(rng, 9, 12), "png")
    (here / "in.png").write_bytes(data[:33] + b"\0\0\0\2" + kind + b"a\0" + bytes(4) + data[33:])
    assert "bad checksum" in cli("copy in.png out.png", status).err


def test_a_gif_with_no_trailer(cli, here, rng):
    frames = np.array([noise(rng, 9, 12) for _ in range(3)])
    rest = list(map(Image.fromarray, frames[1:]))
    data = encoded(frames[0], "gif", save_all=True, append_images=rest)
    (here / "in.gif").write_bytes(data[:-1])
    assert "no trailer" in cli("copy in.gif out.npy").err
    assert_same(load("out.npy")[..., 0], frames)
    (here / "in.gif").write_bytes(data[:-9])
    assert "cut short" in cli("copy in.gif out.npy", 1).err


def tiff(data, tags):
    """`data` lies at 8. A tag has a number, or a tuple of shorts."""
    data += bytes(len(data) % 2)
    entries = b""
    for tag, value in sorted(tags.items()):
        if isinstance(value, tuple):
            entries += struct.pack("<HHI2H", tag, 3, 2, *value)
        else:
            entries += struct.pack("<HHII", tag, 4 if tag in (273, 279, 513, 514) else 3, 1, value)
    table = struct.pack("<H", len(tags)) + entries + bytes(4)
    return b"II*\0" + struct.pack("<I", 8 + len(data)) + data + table


YCBCR = {256: 32, 257: 16, 258: 8, 262: 6, 277: 3, 278: 16}


@pytest.mark.parametrize("turn", [1, 3, 6])
def test_old_style_jpeg_in_tiff(cli, here, turn):
    pixels = np.full((16, 32, 3), (200, 80, 60), "uint8")
    pixels[:8, :16] += 40
    data = encoded(pixels, quality=100)
    scan = data.index(b"\xff\xda")
    tags = YCBCR | {259: 6, 273: 8 + scan, 274: turn, 279: len(data) - scan, 513: 8, 514: scan}
    (here / "in.tif").write_bytes(tiff(data, tags))
    cli("copy in.tif out.png")
    assert (
        np.abs(load("out.png") - np.rot90(pixels, {1: 0, 3: 2, 6: 3}[turn]).astype(int)).max() < 4
    )


def test_old_style_jpeg_that_is_cut_short(cli, here, rng):
    data = encoded(noise(rng, 16, 32, 3), quality=100)[:-500]
    scan = data.index(b"\xff\xda")
    tags = YCBCR | {259: 6, 273: 8 + scan, 279: len(data) - scan, 513: 8, 514: scan}
    (here / "in.tif").write_bytes(tiff(data, tags))
    cli("copy in.tif out.png", 1)


@pytest.mark.parametrize("compression", [1, 8])
def test_subsampled_ycbcr(cli, here, rng, compression):
    luma, chroma = noise(rng, 16, 32) // 2 + 64, noise(rng, 8, 16, 2) // 4 + 96
    blocks = np.dstack([luma.reshape(8, 2, 16, 2).swapaxes(1, 2).reshape(8, 16, 4), chroma])

    def write(samples):
        data = imagecodecs.zlib_encode(samples) if compression == 8 else samples
        tags = YCBCR | {259: compression, 273: 8, 279: len(data), 530: (2, 2)}
        (here / "in.tif").write_bytes(tiff(data, tags))

    write(blocks.tobytes())
    cli("copy in.tif out.png")
    whole = np.dstack([luma, chroma.repeat(2, 0).repeat(2, 1)])
    expected = Image.frombytes("YCbCr", (32, 16), whole.tobytes()).convert("RGB")
    assert np.abs(load("out.png").astype(int) - expected).max() <= 2
    write(blocks.tobytes()[:-200])
    cli("copy in.tif out.png", 1)


def test_reference_black_and_white(here):
    levels = [n for level in (16, 235, 128, 240, 128, 240) for n in (level, 1)]
    video = np.uint8([[[16, 128, 128], [235, 128, 128], [81, 90, 240]]])
    tifffile.imwrite("in.tif", video, photometric="ycbcr", subsampling=(1, 1))
    with tifffile.TiffFile("in.tif", mode="r+") as file:
        file.pages[0].tags[532].overwrite(levels)
    expected = [[[0, 0, 0], [255, 255, 255], [255, 0, 0]]]
    assert np.abs(np.asarray(clvision.read("in.tif")) - np.array(expected)).max() <= 2


def test_a_tiffs_mask_is_its_alpha(cli, rng):
    pixels, valid = noise(rng, 20, 30, 3), noise(rng, 20, 30) > 99
    with tifffile.TiffWriter("in.tif") as file:
        file.write(pixels, metadata=None)
        file.write(pixels[::2, ::2], subfiletype=1, metadata=None)
        file.write(valid, subfiletype=4, photometric=4, metadata=None)
        file.write(valid[::2, ::2], subfiletype=5, photometric=4, metadata=None)
    cli("copy in.tif out.png")
    assert_same(load("out.png"), np.dstack([pixels, valid * np.uint8(255)]))


def test_a_palette_of_sixteen_bits(cli, rng):
    indices, palette = noise(rng, 9, 12, 1, "uint16"), noise(rng, 3, 65536) * np.uint16(257)
    tifffile.imwrite("in.tif", indices, photometric="palette", colormap=palette)
    assert cli("copy --indexed in.tif out.tif").err == ""
    with tifffile.TiffFile("out.tif") as file:
        assert_same(file.asarray(), indices)
        assert_same(file.pages[0].colormap, palette)
    assert "no 16-bit palette" in cli("copy --indexed in.tif out.png").err
    assert_same(clvision.read("in.tif"), (palette.T[indices] >> 8).astype("uint8"))
