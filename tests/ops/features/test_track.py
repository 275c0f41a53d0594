import cv2
import numpy as np
import pytest
from scipy import ndimage

import clvision
from tests.ops.features.pictures import KHRONOS, khronos, texture
from tests.ops.variants import only_exhaustive
from tests.support.images import needs_public_data


@pytest.fixture
def ground(rng):
    return 0.5 * texture(rng, 260, 400, 2.5) + 0.5 * texture(rng, 260, 400, 9)


def seen(ground, dx, dy):
    """A 240x180 view, in which the ground has moved by (dx, dy)."""
    return ndimage.shift(ground, (dy, dx))[40:220, 40:280].round().clip(0, 255).astype("uint8")


def positions(table, prefix=""):
    return np.column_stack([table[prefix + "x"], table[prefix + "y"]])


@pytest.mark.parametrize("motion", [(0, 0), (0.3, -0.6), (-11.25, 14.5)])
def test_a_shift_is_found_to_a_small_fraction_of_a_pixel(ground, motion):
    table = clvision.track(seen(ground, 0, 0), seen(ground, *motion), threshold=1e-8)
    ends = positions(table, "from_") + motion
    clear = ((ends > 11) & (ends < (228, 168))).all(axis=1)
    gone = ((ends < -1) | (ends > (240, 180))).any(axis=1)
    assert clear.sum() > 50 and table["tracking_status"][clear].mean() > 0.95
    good = clear & (table["tracking_status"] == 1)
    assert np.median(np.abs(positions(table) - ends)[good]) < 0.03
    assert np.abs(positions(table) - ends)[table["tracking_status"] == 1].max() < 1
    assert not table["tracking_status"][gone].any()
    assert table["id"].tolist() == list(range(len(table)))


def test_it_agrees_with_opencv_on_a_rotation(ground):
    first = seen(ground, 0, 0)
    second = cv2.warpAffine(first, cv2.getRotationMatrix2D((120, 90), 3, 1.02), (240, 180))
    points = np.mgrid[40:201:20, 40:141:20].reshape(2, -1).T.astype("float32") + 0.25
    expected, _, errors = cv2.calcOpticalFlowPyrLK(first, second, points, None)
    table = clvision.track(first, second, points=points)
    np.testing.assert_allclose(positions(table), expected, atol=0.05)
    np.testing.assert_allclose(table["error"], errors[:, 0], atol=0.1)


@only_exhaustive
def test_results_do_not_depend_on_the_type(ground):
    images = seen(ground, 0, 0), seen(ground, 0.5, 1.25)
    options = {"points": [(50, 60), (100.5, 90)], "levels": 1}
    floats = clvision.track(images[0].astype("float32") / 255, images[1], **options)
    np.testing.assert_allclose(
        positions(floats), positions(clvision.track(*images, **options)), atol=1e-3
    )


def test_along_a_stream_ids_last_and_new_points_replace_lost_ones(ground):
    frames = np.stack([seen(ground, -9.5 * n, 0) for n in range(8)])[..., None]
    table = clvision.track(frames, max=30, threshold=1e-8)
    alive = table[table["tracking_status"] == 1]
    assert np.bincount(alive["frame"]).tolist() == [30] * 8
    assert table["id"].max() > 35
    for point in np.unique(table["id"]):
        rows = table[table["id"] == point]
        assert (np.diff(rows["frame"]) == 1).all() and rows["tracking_status"][:-1].all()
        assert rows["frame"][-1] == 7 or rows["tracking_status"][-1] == 0
        steps = np.diff(positions(rows[rows["tracking_status"] == 1]), axis=0)
        assert (np.abs(steps - (-9.5, 0)) < 1).all()
        others = alive[(alive["frame"] == rows["frame"][0]) & (alive["id"] != point)]
        assert np.hypot(*(positions(others) - positions(rows)[0]).T).min() > 9
    assert clvision.track(frames, max=30, threshold=1e-8).tolist() == table.tolist()


def test_points_outside_on_flat_ground_or_covered_up_are_lost(ground):
    first, second = seen(ground, 0, 0), seen(ground, 1, 0)
    first[:60, :60] = second[:60, :60] = second[100:, 160:] = 90
    points = [(120, 90), (-3, 50), (1e9, 0), (25, 25), (200, 140)]
    table = clvision.track(first, second, points=points)
    assert table["tracking_status"].tolist() == [1, 0, 0, 0, 0]
    assert table[["x", "y"]][1:].tolist() == points[1:]
    assert len(clvision.track(first * 0, second)) == 0


def test_a_region_keeps_the_images_coordinates(ground):
    images = seen(ground, 0, 0), seen(ground, 6, -4)
    table = clvision.track(*images, points=[(150, 100), (20, 20)], roi="130x120+91+40")
    assert table["tracking_status"].tolist() == [1, 0]
    np.testing.assert_allclose(positions(table)[0], (156, 96), atol=0.05)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# two points\r\n30 40.5\r\n\r\n70;80\r\n",
        'file,frame,x,y,strength\n"a, #1.png",0,30,40.5,9\nb.png,0,70,80,9\n',
        "y  x\n40.5  30\n80 70 # the last\n",
    ],
)
def test_points_come_from_a_list_or_a_table(ground, tmp_path, text):
    (path := tmp_path / "points").write_bytes(text.encode())
    table = clvision.track(seen(ground, 0, 0), points=path)
    assert table[["x", "y"]].tolist() == [(30, 40.5), (70, 80)]


def test_bad_input_is_named(tmp_path):
    image = np.zeros((9, 9), "uint8")
    (path := tmp_path / "points").write_text("1 2\n3 4 5\n")
    with pytest.raises(clvision.UsageError, match="line 2: it has 3 numbers"):
        clvision.track(image, points=path)
    with pytest.raises(clvision.UsageError, match="--max has no use with --points"):
        clvision.track(image, points=[(1, 2)], max=3)


@needs_public_data
@pytest.mark.parametrize("options", [{"size": 5, "iterations": 100, "epsilon": 0.001**0.5}, {}])
def test_khronos_list(options):
    golden = np.loadtxt(KHRONOS / "optflow_pyrlk_5x5.txt").astype("int32")
    golden = golden[golden[:, 1] == 1]
    images = khronos("optflow_00.bmp"), khronos("optflow_01.bmp")
    table = clvision.track(*images, points=golden[:, 2:4], **options)
    tracked = table["tracking_status"] == 1
    assert (~tracked).sum() <= len(golden) // 20
    misses = ((positions(table).round() - golden[:, 4:]) ** 2).sum(axis=1)[tracked] > 4
    assert misses.sum() <= tracked.sum() // 10
