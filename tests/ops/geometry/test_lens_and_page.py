import cv2
import numpy as np
import pytest
from scipy import ndimage
from skimage import data

import clvision
from tests.support.command import files_under, load, save
from tests.support.images import SAMPLES, assert_same


@pytest.mark.parametrize("distortion", [(-0.3, 0.1, 0.004, -0.007), (0.2, -0.05, 0, 0.01, 0.08)])
def test_undistort_samples_where_opencv_says(distortion, either_schedule):
    image, camera = data.camera()[:300], np.array([[420, 0, 250.5], [0, 400, 140], [0, 0, 1]])
    x, y = cv2.initUndistortRectifyMap(camera, distortion, None, camera, (512, 300), cv2.CV_32FC1)
    expected = ndimage.map_coordinates(image.astype(float), (y, x), order=1, mode="grid-constant")
    result = clvision.undistort(image, camera=(420, 400, 250.5, 140), distortion=distortion)
    assert np.abs(result - expected).max() < 0.52
    assert_same(clvision.undistort(image, camera=camera, distortion=distortion), result)


def test_undistort_refuses_numbers_that_are_no_calibration():
    for camera, distortion in (
        ("0.9,0.9,5,5", "0,0,0,0"),
        ("9,9,5", "0,0,0,0"),
        ("9,9,5,5", "1,2"),
    ):
        with pytest.raises(clvision.UsageError, match=r"give|focal"):
            clvision.undistort(np.zeros((9, 9), "uint8"), camera=camera, distortion=distortion)


def photographed(rng, ground):
    """A page under uneven light, and the centres of its corner pixels."""
    page = cv2.resize(load(SAMPLES / "table.png"), (420, 560), interpolation=cv2.INTER_AREA)
    turn = np.exp(1j * rng.uniform(-0.4, 0.4))
    corners = np.array([-1 - 1.3j, 1 - 1.3j, 1 + 1.3j, -1 + 1.3j]) * rng.uniform(130, 190) * turn
    corners = corners + (450 + 350j) + rng.uniform(-25, 25, (4, 2)) @ (1, 1j)
    corners = np.column_stack([corners.real, corners.imag])
    own = np.float32([(0, 0), (419, 0), (419, 559), (0, 559)])
    matrix = cv2.getPerspectiveTransform(own, np.float32(corners))
    paper, cover = (
        cv2.warpPerspective(np.float32(a), matrix, (900, 700)) for a in (page, page * 0 + 1)
    )
    scene = cv2.resize(ground, (900, 700)) * 0.6 * (1 - cover) + 0.9 * paper
    scene = scene * np.linspace(0.55, 1, 900) + rng.normal(0, 3, scene.shape)
    return scene.clip(0, 255).astype("uint8"), corners


@pytest.mark.parametrize("ground", ["brick", "camera", "coins"])
def test_a_page_is_found_within_a_pixel(rng, ground, monkeypatch):
    from clvision.ops.geometry.perspective import Perspective

    decide, found = Perspective.decide, []
    monkeypatch.setattr(Perspective, "decide", lambda *a: found.append(a[2][0]) or decide(*a))
    for _ in range(3):
        image, corners = photographed(rng, getattr(data, ground)())
        result = clvision.perspective(image, corners="auto")
        assert np.hypot(*(found[-1] - corners).T).max() < 1
        assert_same(result, clvision.perspective(image, corners=found[-1]))


def test_a_picture_with_no_page_is_refused_and_the_others_go_on(cli, rng):
    save("in/page.png", photographed(rng, data.brick())[0])
    others = {name: getattr(data, name)() for name in ("camera", "coins", "brick", "page", "moon")}
    for name, image in (
        others | {"page": others["page"].T, "flat": np.zeros((3, 3), "uint8")}
    ).items():
        save(f"in/no-{name}.png", image)
    ran = cli("perspective --corners auto --size 210x280 in -o out", status=1)
    assert ran.err.count("found no page") == 6 and files_under("out") == ["page.png"]
    assert load("out/page.png").shape == (280, 210)
