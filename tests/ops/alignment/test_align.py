import itertools
import json

import cv2
import numpy as np
import pytest
import tifffile
from scipy import ndimage

import clvision
from tests.ops.alignment.pairs import (
    PHOTOGRAPHS,
    by_orb,
    corner_error,
    matrix_of,
    photograph,
    seen,
    spoilt,
    viewpoint,
)
from tests.support.command import files_under, load, save
from tests.support.images import assert_same

CAMERA = photograph("camera")


def found(image, reference, model="translation", **options):
    return matrix_of(clvision.align(image, reference, model=model, table=True, **options).table[0])


def part(x, y, image=CAMERA):
    return image[100 + y : 300 + y, 120 + x : 360 + x]


@pytest.mark.parametrize("name", PHOTOGRAPHS)
def test_a_shift_is_within_a_tenth_of_a_pixel(name, rng):
    reference = photograph(name)
    for _ in range(3):
        dy, dx = rng.uniform(-0.3, 0.3, 2) * reference.shape
        image = spoilt(rng, ndimage.shift(reference.astype(float), (dy, dx)))
        np.testing.assert_allclose(
            found(image, reference), [[1, 0, -dx], [0, 1, -dy], [0, 0, 1]], atol=0.1 / 2**0.5
        )


@pytest.mark.parametrize("name", PHOTOGRAPHS)
def test_a_homography_is_within_a_pixel_and_nearer_than_orbs(name, rng):
    reference = photograph(name)
    for scales in ((0.5, 0.5), (0.5, 2), (2, 2)):
        matrix = viewpoint(rng, reference, scales=scales)
        image = seen(rng, reference, matrix)
        error = corner_error(found(image, reference, "homography"), matrix, reference)
        assert error < min(1, corner_error(by_orb(image, reference), matrix, reference))


def test_each_model_gives_a_matrix_of_its_kind(rng):
    turn = np.vstack([cv2.getRotationMatrix2D((250, 270), 130, 1), (0, 0, 1)])
    rigid = found(seen(rng, CAMERA, turn), CAMERA, "rigid")
    assert corner_error(rigid, turn, CAMERA) < 0.2
    np.testing.assert_allclose(rigid[:2, :2] @ rigid[:2, :2].T, np.eye(2), atol=1e-12)
    shear = np.array([[1.2, 0.2, -90], [0, 0.85, 30], [0, 0, 1]]) @ turn
    affine = found(seen(rng, CAMERA, shear), CAMERA, "affine")
    assert corner_error(affine, shear, CAMERA) < 0.3
    assert affine[2].tolist() == rigid[2].tolist() == [0, 0, 1]


def test_the_result_is_the_warp_that_the_table_states(rng):
    image = seen(rng, CAMERA, viewpoint(rng, CAMERA))
    result, [row] = clvision.align(image, CAMERA[:400, :450], model="homography", table=True)
    expected = cv2.warpPerspective(image, matrix_of(row), (450, 400))
    assert np.percentile(cv2.absdiff(result, expected), 99) <= 1


def test_a_large_pair_is_as_exact(rng):
    reference = cv2.resize(CAMERA, (1500, 1300), interpolation=cv2.INTER_CUBIC)
    matrix = viewpoint(rng, reference)
    assert (
        corner_error(
            found(seen(rng, reference, matrix), reference, "homography"), matrix, reference
        )
        < 1
    )


def test_both_schedules_give_the_same_bits(rng, monkeypatch, many_builds):
    image, results = seen(rng, CAMERA, viewpoint(rng, CAMERA)), []
    for schedule, device in (("cpu", "cpu"), ("gpu", None)):
        monkeypatch.setenv("CLVISION_SCHEDULE", schedule)
        results.append(found(image, CAMERA, "homography", device=device))
    assert_same(*results)


def test_frames_go_onto_the_first_and_whole_shifts_blur_nothing():
    moves = [(0, 0), (7, -3), (-40, 25)]
    frames = np.stack([part(*move) for move in moves])[..., None]
    result, table = clvision.align(frames, table=True)
    assert table[["frame", "m02", "m12"]].tolist() == [(n, *move) for n, move in enumerate(moves)]
    for frame in result:
        assert_same(frame[25:-3, 7:-40, 0], part(0, 0)[25:-3, 7:-40])


def test_something_that_moves_or_stays_put_in_front_does_not_lead(rng):
    image, reference = spoilt(rng, part(11, 6)), part(0, 0).copy()
    image[:60, :100] = reference[:60, :100] = photograph("coins")[40:100, :100]
    np.testing.assert_allclose(found(image, reference)[:2, 2], (11, 6), atol=0.1)


@pytest.mark.parametrize("order", ["TZCYX", "CZTYX"])
def test_channels_and_slices_get_one_transform(cli, rng, order):
    moves = [(0, 0), (5, -4), (-9, 2)]
    stack = rng.integers(0, 9, (3, 2, 2, 200, 240), "uint8")
    # One plane has the detail, and the others only noise.
    stack[:, 1, 1] = [part(*move) for move in moves]
    stored = stack.transpose(["TZCYX".index(axis) for axis in order])
    tifffile.imwrite("in.ome.tif", stored, photometric="minisblack", metadata={"axes": order})
    rows = cli("align --interpolation nearest --table - in.ome.tif out.ome.tif").rows
    assert len(rows) == 12 and len({(row["m02"], row["m12"]) for row in rows}) == 3
    with tifffile.TiffFile("out.ome.tif") as file:
        result = file.asarray().transpose([file.series[0].axes.index(axis) for axis in "TZCYX"])
    for before, after, (dx, dy) in zip(stack, result, moves, strict=True):
        inner = (..., slice(10, -10), slice(10, -10))
        assert_same(after[inner], np.roll(before, (dy, dx), (2, 3))[inner])


def test_a_lone_volume_has_its_slices_aligned(cli):
    tifffile.imwrite(
        "z.tif", np.stack([part(0, 0), part(4, 5)]), imagej=True, metadata={"axes": "ZYX"}
    )
    ran = cli("align --table - z.tif out.tif")
    assert "each slice" in ran.err and (ran.rows[1]["m02"], ran.rows[1]["m12"]) == ("4.0", "5.0")


def test_a_reference_may_be_named_and_names_keep_their_frames():
    frames = np.stack([part(0, 0), part(30, 9), part(-8, 0)])[..., None]
    chain = clvision.Pipeline.parse("crop --region 150x120+20+30 then align --with input")
    result, table = chain.absdiff("input")(frames, table=True)
    assert table[["m02", "m12"]].tolist() == [(20, 30)] * 3
    assert not result[:, 30:150, 20:170].any()
    for count, word in ((2, "fewer"), (4, "more")):
        with pytest.raises(clvision.ImageError, match=f"has {word} frames"):
            clvision.align(frames, np.resize(frames, (count, *frames.shape[1:])))


@pytest.mark.parametrize("model", ["translation", "homography"])
def test_unrelated_or_featureless_pictures_are_refused(model, rng):
    pairs = list(itertools.pairwise(map(photograph, PHOTOGRAPHS)))
    stripes = np.tile(CAMERA[300], (300, 1))
    pairs += [
        rng.integers(0, 256, (2, 200, 200), "uint8"),
        (stripes, stripes),
        (CAMERA[::-1], CAMERA),
    ]
    for image, reference in pairs:
        with pytest.raises(clvision.ImageError, match=f"no {model} fit"):
            found(image, reference, model)
    with pytest.raises(clvision.ImageError, match="the reference is featureless"):
        found(CAMERA, CAMERA * 0 + 7, model)


@pytest.mark.parametrize(("model", "angle", "scale"), [("translation", 2, 1), ("rigid", 30, 1.1)])
def test_a_model_that_cannot_follow_is_refused(rng, model, angle, scale):
    matrix = np.vstack([cv2.getRotationMatrix2D((256, 256), angle, scale), (0, 0, 1)])
    with pytest.raises(clvision.ImageError, match="try --model"):
        found(seen(rng, CAMERA, matrix), CAMERA, model)


def test_in_a_batch_the_others_go_on(cli):
    save("reference.png", part(0, 0))
    for name, image in (("a", part(3, 4)), ("b", photograph("coins")), ("c", part(-6, 1))):
        save(f"in/{name}.png", image)
    ran = cli("align --with reference.png --json in -o out", status=1)
    assert "b.png: align found no" in ran.err and files_under("out") == ["a.png", "c.png"]
    rows = list(map(json.loads, ran.out.splitlines()))
    assert [(row["m02"], row["m12"]) for row in rows] == [(3, 4), (-6, 1)]
    assert not cli("align in/a.png reference.png one.png").out
    assert_same(load("one.png"), load("out/a.png"))


def test_the_result_lies_on_the_references_map_and_nodata_is_left_out(cli):
    def geotiff(path, pixels, east):
        place = [(33550, "d", 3, (10, 10, 0)), (33922, "d", 6, (0, 0, 0, east, 4e6, 0))]
        pixels = pixels.astype("int16")
        pixels[80:120, 100:140] = -9999  # in both, so it would hold them together if it counted
        tifffile.imwrite(path, pixels, extratags=[*place, (42113, "s", 0, "-9999")])

    geotiff("reference.tif", part(0, 0), 5e5)
    geotiff("in.tif", part(6, 0), 7e5)
    cli("align in.tif reference.tif out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.pages[0].tags[33922].value[3] == 5e5
        expected = part(0, 0).astype("int16")
        expected[80:120, 106:146] = expected[:, :6] = -9999
        assert_same(file.asarray(), expected)
