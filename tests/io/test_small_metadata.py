"""Comments in PNM, light levels, and colours that are given as chromaticities."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image

from tests.support import profiles

ADOBE_RGB = np.array([[0.64, 0.33], [0.21, 0.71], [0.15, 0.06]])
D65 = 0.3127, 0.329


@pytest.mark.parametrize("name", ["b.pgm", "b.ppm", "b.pam"])
def test_a_pnm_keeps_its_comments(cli, name):
    Path("a.pgm").write_bytes(b"P5\r\n# one\r\n2 1 #two # more\n255\n#\n")
    assert not cli(f"copy a.pgm {name}").err
    assert Path(name).read_bytes()[2:].startswith(b"\n# one\n# two # more\n")
    assert not cli(f"copy {name} c.jpg").err
    assert Image.open("c.jpg").info["comment"] == b"one\ntwo # more"
    assert "comment" in cli("copy a.pgm c.bmp").err
    cli("copy a.pgm c.pgm --strip")
    assert Path("c.pgm").read_bytes() == b"P5\n2 1\n255\n#\n"


def test_a_comment_cannot_upset_a_pnms_header(cli):
    Image.new("L", (3, 2)).save("a.jpg", comment=b"x\r9 9\n7")
    cli("copy a.jpg b.pgm")
    assert Image.open("b.pgm").size == (3, 2)
    Image.new("L", (3, 2)).save("a.jpg", comment=b"x" * 5000)
    assert "too long" in cli("copy a.jpg b.pgm").err


@pytest.mark.parametrize("kind, size", [(b"cLLI", 8), (b"mDCV", 24)])
def test_the_loss_of_light_levels_is_told(cli, kind, size):
    Image.new("RGB", (4, 4)).save("a.png")
    data, body = Path("a.png").read_bytes(), kind + b"\1" * size
    chunk = size.to_bytes(4) + body + zlib.crc32(body).to_bytes(4)
    Path("a.png").write_bytes(data[:33] + chunk + data[33:])
    assert "light levels" in cli("copy a.png b.png").err


def assert_is_adobe_rgb(path):
    info = Image.open(path).info
    assert np.allclose(info["chromaticity"], [*D65, *ADOBE_RGB.flat], atol=0.001)


@pytest.mark.parametrize("is_xyz", [False, True])
def test_a_calibrated_bmp_keeps_its_colours(cli, is_xyz):
    ends = np.column_stack([ADOBE_RGB, 1 - ADOBE_RGB.sum(1)])
    if is_xyz:
        ends *= np.linalg.solve(ends.T, np.array([*D65, 1 - sum(D65)]) / D65[1])[:, None]
    header = struct.pack("<IiiHH24x16xI", 108, 1, 1, 1, 24, 0)
    header += np.round(ends * 2**30).astype("<i4").tobytes() + struct.pack("<3I", *[1 << 16] * 3)
    Path("a.bmp").write_bytes(b"BM" + struct.pack("<I4xI", 126, 122) + header + b"777\0")
    cli("copy a.bmp b.png")
    assert_is_adobe_rgb("b.png")
    cli("copy a.bmp b.webp")
    # 55 is linear light for sRGB's 128.
    assert np.abs(profiles.as_shown("b.webp") - 128).max() <= 1


def test_a_tiff_keeps_its_chromaticities(cli):
    def save(primaries, *more):
        tags = [
            (code, "2I", len(values), [n for v in values for n in (round(v * 10000), 10000)])
            for code, values in ((318, D65), (319, primaries))
        ]
        pixels = np.zeros((4, 4, 3), "uint8")
        tifffile.imwrite("a.tif", pixels, photometric="rgb", extratags=[*tags, *more])

    save(ADOBE_RGB.ravel())
    assert not cli("copy a.tif b.png").err
    assert_is_adobe_rgb("b.png")
    # As ImageMagick marks every TIFF.
    save([0.64, 0.33, 0.3, 0.6, 0.15, 0.06])
    assert not cli("copy a.tif b.gif").err
    save([0] * 6, (301, "H", 256, list(range(256))))
    assert "transfer function" in cli("copy a.tif b.png").err
    assert "chromaticity" not in Image.open("b.png").info
