import shutil
import subprocess

import numpy as np
import pytest

import clvision
from clvision.api.call import call
from clvision.core.chain import Chain, Step
from clvision.ops.common.yuv import LAYOUTS, FromYuv, ToYuv, frame_bytes
from tests.support.devices import EXHAUSTIVE, covering
from tests.support.images import assert_same, noise

SIZES = ((1, 1), (2, 2), (3, 5), (6, 16), (5, 33), (8, 50))
LUMA = {"bt709": (0.2126, 0.0722), "bt601": (0.299, 0.114)}
VARIANTS = covering(LAYOUTS, LUMA, (False, True, False))
if not EXHAUSTIVE:
    VARIANTS = [row for row in VARIANTS if row[0] in ("nv12", "yuv420p", "uyvy422")]

needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


def applied(op, image):
    return np.asarray(call(Chain([Step(op, (), None, None)], ()), image, {}, None, None, None))


def sharing(layout):
    """Down and across."""
    return {"444": (1, 1), "422": (1, 2)}.get(layout.rstrip("p")[-3:], (2, 2))


def packed(layout, y, u, v):
    if layout.endswith("p"):
        parts = [y, u, v]
    elif layout.startswith("nv"):
        parts = [y, np.dstack([u, v] if layout == "nv12" else [v, u])]
    else:
        y = np.pad(y, [(0, 0), (0, y.shape[1] % 2)], "edge")
        left, right = y[:, ::2], y[:, 1::2]
        parts = [np.dstack([left, u, right, v] if layout == "yuyv422" else [u, left, v, right])]
    return np.concatenate([part.ravel() for part in parts])[None]


def encoding(matrix, full):
    """From the standards: the matrix that gives YUV, and the offsets."""
    red, blue = LUMA[matrix]
    luma = np.array([red, 1 - red - blue, blue])
    rows = [luma, ([0, 0, 1] - luma) / (2 - 2 * blue), ([1, 0, 0] - luma) / (2 - 2 * red)]
    gains = np.array([255] * 3 if full else [219, 224, 224]) / 255
    return rows * gains[:, None], np.array([0 if full else 16, 128, 128])


def assert_rounded(actual, exact):
    """Weights of four decimals move a value by under 0.04."""
    assert actual.dtype == "uint8" and actual.shape == exact.shape
    assert np.abs(actual - exact.clip(0, 255)).max() < 0.54


@pytest.mark.parametrize(("layout", "matrix", "full"), VARIANTS)
def test_both_ways_follow_the_standards(rng, layout, matrix, full):
    weights, offsets = encoding(matrix, full)
    down, across = sharing(layout)
    options = {"layout": layout, "matrix": matrix, "full": full}
    for height, width in SIZES:
        rgb = noise(rng, height, width, 3)
        yuv = rgb @ weights.T + offsets
        even = np.pad(yuv, [(0, -height % down), (0, -width % across), (0, 0)], "edge")
        means = even.reshape(-1, down, even.shape[1] // across, across, 3).mean((1, 3))
        expected = packed(layout, yuv[..., 0], means[..., 1], means[..., 2])
        assert frame_bytes(layout, width, height) == expected.size
        assert_rounded(applied(ToYuv(**options), rgb), expected)

        y, u, v = noise(rng, height, width), *(noise(rng, *means.shape[:2]) for _ in "uv")
        spread = (c.repeat(down, 0).repeat(across, 1)[:height, :width] for c in (u, v))
        expected = (np.dstack([y, *spread]) - offsets) @ np.linalg.inv(weights).T
        read = FromYuv(width=width, height=height, **options)
        assert_rounded(applied(read, packed(layout, y, u, v)), expected)


@needs_ffmpeg
@pytest.mark.parametrize(("layout", "matrix", "full"), VARIANTS)
def test_ffmpeg_agrees_at_an_odd_size(layout, matrix, full):
    # ffmpeg interpolates chroma, so colours change slowly here.
    y, x = np.mgrid[:45, :67]
    rgb = np.dstack([200 - x, 40 + y, 90 + (x + y) // 2]).astype("uint8")
    coding = f"_color_matrix={matrix}:{{0}}_range={'pc' if full else 'tv'}"

    def ffmpeg(data, source, target, side):
        flags = "accurate_rnd+full_chroma_int+full_chroma_inp+bilinear"
        scale = f"scale={side}{coding.format(side)}:flags={flags}"
        words = f"-v error -f rawvideo -s 67x45 -pix_fmt {source} -i - -vf {scale} -f rawvideo"
        command = ["ffmpeg", *words.split(), "-pix_fmt", target, "-"]
        done = subprocess.run(command, input=data.tobytes(), capture_output=True, check=True)
        return np.frombuffer(done.stdout, "uint8")

    options = {"layout": layout, "matrix": matrix, "full": full}
    theirs = ffmpeg(rgb, "rgb24", layout, "out")
    read = applied(FromYuv(width=67, height=45, **options), theirs[None])
    assert np.abs(read.astype(int) - rgb).max() <= 3
    back = ffmpeg(applied(ToYuv(**options), rgb), layout, "rgb24", "in").reshape(rgb.shape)
    assert np.abs(back.astype(int) - rgb).max() <= 3


def test_grey_has_no_chroma_and_alpha_is_left_out(rng):
    image = noise(rng, 5, 19, 2)
    frame = applied(ToYuv(layout="nv12", full=True), clvision.Image(image, alpha=True))
    assert_same(frame.ravel(), np.append(image[..., 0], np.full(60, 128, "uint8")))


def test_what_is_no_frame_is_refused(rng):
    with pytest.raises(clvision.ImageError, match="one row of 24 bytes"):
        applied(FromYuv(layout="nv12", width=4, height=4), noise(rng, 1, 23))
    with pytest.raises(clvision.ImageError, match="needs grey or RGB, not 2 channels"):
        applied(ToYuv(layout="nv12"), noise(rng, 4, 4, 2))
