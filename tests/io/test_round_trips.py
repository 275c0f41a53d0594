"""What is written reads back equal, here and elsewhere; what is damaged is never half a picture."""

import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

import clvision
from tests.support.images import TYPES, assert_same, noise

WHOLE = ("uint8", "uint16")
LOSSLESS = {
    "png": (WHOLE, (1, 2, 3, 4)),
    "tif": (TYPES, (1, 2, 3, 4)),
    "npy": (TYPES, (1, 2, 3, 4)),
    "pam": (WHOLE, (1, 2, 3, 4)),
    "pnm": (WHOLE, (1, 3)),
    "pfm": (("float32",), (1, 3)),
    "bmp": (("uint8",), (1, 3, 4)),
    "webp": (("uint8",), (3, 4)),
    "jxl": (WHOLE, (1, 3, 4)),
}
# Formats whose pixels are covered by a checksum.
CHECKED = ("png",)


def image_of(pixels):
    return clvision.Image(pixels, alpha=pixels.shape[2:] in ((2,), (4,)))


@pytest.mark.parametrize("extension", LOSSLESS)
def test_every_type_and_odd_size(here, rng, extension):
    dtypes, counts = LOSSLESS[extension]
    for dtype in dtypes:
        for channels in counts:
            for size in ((1, 1), (1, 9), (13, 1), (7, 33), (3, 4)):
                pixels = noise(rng, *size, channels, dtype)
                clvision.write(f"a.{extension}", image_of(pixels))
                assert_same(clvision.read(f"a.{extension}"), pixels)


@pytest.mark.parametrize("extension", ["png", "tif"])
@pytest.mark.parametrize("level", [None, 0, 2, 6, 9])
def test_many_bands_at_each_effort(here, rng, extension, level):
    ramp = np.add.outer(np.arange(700), np.arange(601)) * 40
    for pixels in (
        ramp.astype("uint16"),
        noise(rng, 700, 601, 3) // 64,
        (ramp % 900 > 300).astype("uint8") * 255,
    ):
        clvision.write(f"a.{extension}", pixels, compression=level)
        assert_same(Image.open(f"a.{extension}"), pixels)
        assert_same(clvision.read(f"a.{extension}"), pixels)


@pytest.mark.parametrize("extension", ["png", "tif", "ppm", "bmp", "webp", "gif"])
@pytest.mark.parametrize("tool", ["convert a.{} rgb:out.raw", "vips rawsave a.{} out.raw"])
def test_other_programs_read_the_same(here, rng, extension, tool):
    if not shutil.which("vips"):
        pytest.skip("vips and ImageMagick are not installed")
    pixels = noise(rng, 9, 13, 3)
    clvision.write(f"a.{extension}", pixels)
    assert_same(Image.open(f"a.{extension}").convert("RGB"), pixels)
    ran = subprocess.run(tool.format(extension).split(), capture_output=True, check=True)
    assert not ran.stderr
    assert_same(np.fromfile("out.raw", "uint8").reshape(9, 13, -1)[..., :3], pixels)


@pytest.mark.parametrize(
    "extension", ["png", "jpg", "tif", "npy", "ppm", "pam", "bmp", "gif", "webp", "avif", "jxl"]
)
def test_a_file_cut_short_or_changed(here, rng, extension):
    path = here / f"a.{extension}"
    clvision.write(path, noise(rng, 24, 17, 3) // 64 * 64, compression=1)
    data, whole = path.read_bytes(), np.array(clvision.read(path))

    def read(damaged):
        path.write_bytes(damaged)
        try:
            return np.array(clvision.read(path, max_pixels=10**7))
        except clvision.FileError as error:
            assert str(error).startswith(str(path)) and "\n" not in str(error)
            return None

    for length in {*range(40), *rng.integers(0, len(data), 60), *range(len(data) - 12, len(data))}:
        if (result := read(data[:length])) is not None:
            assert_same(result, whole, f"cut to {length}")
    for place in rng.integers(0, len(data), 120):
        changed = bytearray(data)
        changed[place] ^= 1 << rng.integers(8)
        if (result := read(changed)) is not None and extension in CHECKED:
            assert_same(result, whole, f"changed at {place}")


def test_a_jpeg_with_its_middle_missing(here, rng):
    clvision.write("a.jpg", noise(rng, 64, 64, 3))
    data = (here / "a.jpg").read_bytes()
    (here / "a.jpg").write_bytes(data[: len(data) // 2] + b"\xff\xd9")
    with pytest.raises(clvision.FileError, match=r"a\.jpg"):
        clvision.read("a.jpg")
