import shutil
import subprocess

import numpy as np
import pytest

import clvision
from tests.ops.layout.pictures import assert_rounded, fractions, image_of, picture
from tests.support.command import load, save
from tests.support.images import assert_same

SWAP = "LUT_3D_SIZE 2\n0 0 0\n0 0 1\n0 1 0\n0 1 1\n1 0 0\n1 0 1\n1 1 0\n1 1 1\n"
"""Swaps red and blue."""


def rows(table):
    return "".join(f"{r:.6f} {g:.6f} {b:.6f}\n" for r, g, b in table)


@pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
def test_it_equals_ffmpegs_lut3d(cli, here, rng):
    (here / "look.cube").write_text("LUT_3D_SIZE 5\n" + rows(rng.random((125, 3))))
    save("in.png", picture(rng, 40, 70, 3, "uint16"))
    command = "ffmpeg -v error -i in.png -vf lut3d=look.cube -pix_fmt rgb48be expected.png"
    subprocess.run(command.split(), check=True, stdin=subprocess.DEVNULL)
    cli("lut --cube look.cube in.png out.png")
    assert abs(load("out.png") - load("expected.png").astype(int)).max() <= 1


def test_a_shaper_with_its_range_and_then_a_cube(here, rng):
    curves = np.sort(rng.random((6, 3)).round(6), axis=0)
    head = "LUT_1D_SIZE 6\nLUT_1D_INPUT_RANGE 0.2 0.8\nLUT_3D_SIZE 2\n"
    (here / "look.cube").write_text(head + rows(curves) + SWAP.partition("\n")[2])
    for pixels in (picture(rng, 9, 40, 4, "float32"), picture(rng, 9, 40, 1)):
        expected = fractions(pixels)
        shaped = [
            np.interp(expected[..., c], np.linspace(0.2, 0.8, 6), curves[:, c]) for c in range(3)
        ]
        expected[..., :3] = np.dstack(shaped[::-1])
        assert_rounded(clvision.lut(image_of(pixels), cube="look.cube"), expected)


def test_files_as_people_save_them(here, rng):
    pixels = picture(rng, 5, 40, 3)
    headed = (
        f'# A look\nTITLE "No. #1, für Tests"\nDOMAIN_MIN 0 0 0\nDOMAIN_MAX 1.0 1.0 1.0\n\n{SWAP}\n'
    )
    for data in (
        headed.replace("\n", "\r\n").encode("utf-8-sig"),
        headed.replace(" ", "\t").replace("\n", " \n\n").encode("utf-16"),
        SWAP.strip().replace("\n", "\r").replace("1", "1.0E+00").encode(),
    ):
        (here / "look.cube").write_bytes(data)
        assert_same(clvision.lut(pixels, cube="look.cube"), pixels[..., ::-1])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no LUT_3D_SIZE"),
        (SWAP[:-6], "calls for 8 lines of colours, and it has 7"),
        (SWAP.replace("0 1 0", "0,5 1 0"), "line 4: '0,5 1 0' is not three numbers"),
        (SWAP.replace("0 1 0", "0 nan 0"), "line 4: a number is not finite"),
        ("LUT_3D_SIZE 100000\n", "must be at most 256"),
        (f"DOMAIN_MAX 0 1 1\n{SWAP}", "minimum is not below its maximum"),
        ("<html>\n", "no LUT_3D_SIZE"),
        (f"GAMMA 2\n{SWAP}", "'GAMMA' is not a keyword"),
    ],
)
def test_a_bad_file_is_refused_before_any_work(cli, here, text, cause):
    (here / "look.cube").write_text(text)
    assert cause in cli("lut --cube look.cube absent.png out.png", status=2).err
