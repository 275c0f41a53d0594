"""`tile`, `slice`, and `trim` of an animation: steps that decide what becomes of whole frames."""

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageSequence

import clvision
from tests.support.command import files_under, load, save
from tests.support.images import assert_same, noise


def frames_of(path):
    return [np.array(frame.convert("L")) for frame in ImageSequence.Iterator(Image.open(path))]


def animation(path, frames):
    first, *rest = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=rest, duration=70, loop=0)


def test_tiles_come_in_raster_order_and_end_with_the_image(cli, rng):
    image = save("in.png", noise(rng, 25, 34, 3))
    cli("tile --size 16x10 --overlap 4 --split in.png out/t.png")
    corners = [(top, left) for top in (0, 6, 12, 18) for left in (0, 12, 24)]
    assert len(files_under("out")) == len(corners)
    for number, (top, left) in enumerate(corners):
        assert_same(load(f"out/t-{number:04d}.png"), image[top : top + 10, left : left + 16])
    assert len(cli("tile --size 50%x then stats in.png").rows) == 2 * 3
    assert "less than --size" in cli("tile --size 8 --overlap 8 in.png o.tif", status=2).err


@pytest.mark.parametrize("size", [20, 250])
def test_an_image_beyond_the_budget_is_tiled(cli, rng, size):
    image = noise(rng, 500, 1000)
    tifffile.imwrite("in.tif", image, tile=(64, 64))
    cli(f"invert then tile --size 500x{size} then invert --max-memory 200K in.tif out.tif")
    expected = image.reshape(-1, size, 2, 500).swapaxes(1, 2).reshape(-1, size, 500)
    assert_same(np.array([page.asarray() for page in tifffile.TiffFile("out.tif").pages]), expected)


def test_slice_takes_what_python_would(rng):
    stack = noise(rng, 5, 6).reshape(5, 2, 3, 1)
    ends = (None, -7, -3, -1, 1, 2, 4, 9)
    for start, stop in ((start, stop) for start in (0, *ends) for stop in ends):
        if len(expected := stack[start:stop]):
            assert_same(clvision.slice(stack, frame=(start, stop)), expected, (start, stop))
        else:
            with pytest.raises(clvision.Error, match=r"is empty|keeps nothing of 5 frames"):
                clvision.slice(stack, frame=(start, stop))
    assert_same(clvision.slice(stack, frame=-1), stack[-1:])


def test_one_frame_of_a_gif(cli, rng):
    frames = [noise(rng, 6, 9) for _ in range(4)]
    animation("in.gif", frames)
    cli("slice --frame 2 in.gif out.png")
    assert_same(load("out.png")[..., 0], frames[2])
    cli("slice --frame 1:3 in.gif out.gif")
    assert_same(frames_of("out.gif"), np.array(frames[1:3]))
    assert Image.open("out.gif").info["duration"] == 70
    assert "the last 3" in cli("slice --frame 4 in.gif out.png", status=1).err
    cli("absdiff --with in.gif then slice --frame 1 in.gif out.png")
    assert not load("out.png").any()
    cli("from in.gif then slice --frame 0 then as a then from input then max --with a in.gif o.gif")
    assert_same(frames_of("o.gif"), np.maximum(frames, frames[0]))


def test_an_animation_is_trimmed_to_one_box_and_pages_each_to_their_own(cli):
    frames = np.full((3, 20, 30), 255, "uint8")
    frames[0, 4:8, 5:9] = frames[2, 10:15, 20:22] = 0
    animation("in.gif", frames)
    cli("trim in.gif out.gif")
    assert_same(frames_of("out.gif"), frames[:, 4:15, 5:22])
    tifffile.imwrite("in.tif", frames, photometric="minisblack")
    cli("trim in.tif out.tif")
    assert [page.shape for page in tifffile.TiffFile("out.tif").pages] == [(4, 4), (20, 30), (5, 2)]


def test_trim_takes_a_background():
    page = np.full((20, 30, 3), 250, "uint8")
    page[:8, :9] = 0, 0, 255
    assert_same(clvision.trim(page, background="white", tolerance="2%"), page[:8, :9])
    for background in ("white", "transparent"):
        assert_same(clvision.trim(page, background=background), page)
    assert_same(clvision.trim(page[..., 0], background=250), page[:8, :9, 0])
    assert_same(clvision.trim(page[..., 0], background=(250, 250, 0)), page[..., 0])
