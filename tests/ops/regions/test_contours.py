import json

import cv2
import numpy as np
import pytest
import tifffile
from scipy import ndimage
from skimage import measure

import clvision
from tests.support.command import save
from tests.support.images import assert_same


def rings_of(table):
    """For each label, its rings in order."""
    found = {}
    for label, ring, x, y in table.tolist():
        rings = found.setdefault(label, [])
        if ring == len(rings):
            rings.append([])
        rings[ring].append((x, y))
    return {label: list(map(np.array, rings)) for label, rings in found.items()}


def area(ring):
    x, y = (np.array(ring) - ring[0]).T
    return (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2


def painted(table, shape):
    """Each piece is its outline less the holes that follow it."""
    labels = np.zeros(shape, int)
    for label, rings in rings_of(table).items():
        for ring in rings:
            inside = measure.grid_points_in_poly(shape, ring[:, ::-1])
            if area(ring) > 0:
                piece = inside
            else:
                assert (inside <= piece).all()
            labels += label * inside * (1 if area(ring) > 0 else -1)
    return labels


@pytest.mark.parametrize("connectivity", [4, 8])
def test_a_masks_outlines_enclose_scipys_objects(rng, connectivity, either_schedule):
    structure = ndimage.generate_binary_structure(2, connectivity // 4)
    for shape, density in (
        ((1, 1), 1),
        ((3, 4), 0),
        ((9, 32), 0.5),
        ((30, 67), 0.7),
        ((25, 31), 0.9),
    ):
        mask = rng.random(shape) < density
        table = clvision.contours(mask, connectivity=connectivity)
        assert (painted(table, shape) == ndimage.label(mask, structure)[0]).all()
        inverted = clvision.contours(~mask, invert=True, connectivity=connectivity)
        assert inverted.tolist() == table.tolist()
        assert all(area(r) < 0 for rings in rings_of(table).values() for r in rings[1:])
        if connectivity == 8:
            theirs = cv2.findContours(mask.astype("uint8"), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
            assert sum(map(len, rings_of(table).values())) == len(theirs)


def test_labels_may_touch_nest_and_come_in_pieces(rng):
    labels = rng.choice(np.uint8([0, 3, 200]), (24, 40), p=(0.15, 0.7, 0.15))
    assert (painted(clvision.contours(labels, objects="labels"), labels.shape) == labels).all()


def test_only_corners_are_vertices_and_a_region_keeps_coordinates():
    mask = np.zeros((9, 9), bool)
    mask[2:5, 3:8] = True
    square = [(2.5, 1.5), (7.5, 1.5), (7.5, 4.5), (2.5, 4.5)]
    assert clvision.contours(mask, roi="7x5+2+1").tolist() == [(1, 0, *point) for point in square]


def test_simplifying_stays_within_its_distance_and_keeps_every_ring():
    mask = cv2.circle(np.zeros((130, 130), "uint8"), (65, 65), 50, 255, 20)
    mask[0, 0] = 255
    exact, simple = (rings_of(clvision.contours(mask, simplify=limit)) for limit in (0, 1.5))
    assert_same(simple[1][0], exact[1][0])
    for ring, short in zip(exact[2], simple[2], strict=True):
        assert len(short) < len(ring) / 5
        polygon = short.astype("float32")
        assert (
            max(abs(cv2.pointPolygonTest(polygon, point, True)) for point in ring.tolist()) <= 1.5
        )


def test_geojson_is_in_map_coordinates(cli, here):
    labels = np.zeros((8, 10), "uint8")
    labels[1:6, 2:7], labels[2, 3], labels[0, 9], labels[7, 0] = 1, 0, 2, 2
    keys = 1, 1, 0, 2, 1024, 0, 1, 1, 3072, 0, 1, 32633
    tags = [
        (33550, "d", 3, (10, 20, 0)),
        (33922, "d", 6, (0, 0, 0, 5e5, 4e6, 0)),
        (34735, "H", 12, keys),
    ]
    tifffile.imwrite("map.tif", labels, extratags=tags)
    cli("crop --region 9x7+1+1 then contours --objects labels --table c.geojson map.tif")
    cli("contours --objects labels --table t.geojson map.tif")
    collection = json.loads((here / "t.geojson").read_text())
    assert collection["crs"]["properties"]["name"].endswith("EPSG::32633")
    ring, pieces = collection["features"]
    assert ring["properties"] == {"file": "map.tif", "frame": 0, "label": 1}
    outline, hole = ring["geometry"]["coordinates"]
    assert outline[0] == outline[-1] and (area(outline), area(hole)) == (25 * 200, -200)
    assert set(map(tuple, hole)) == {(x, y) for x in (500030, 500040) for y in (3999960, 3999940)}
    assert (
        pieces["geometry"]["type"] == "MultiPolygon" and len(pieces["geometry"]["coordinates"]) == 2
    )
    assert json.loads((here / "c.geojson").read_text())["features"][0] == ring


def test_geojson_of_a_batch_without_a_map_or_without_objects(cli, here):
    save("in/a.png", np.zeros((4, 4), "uint8"))
    cli("contours --table none.geojson in")
    assert json.loads((here / "none.geojson").read_text())["features"] == []
    for name in "bc":
        save(f"in/{name}.png", np.full((4, 4), 255, "uint8"))
    for _ in ("run", "resumed"):
        cli("contours --draw --resume --table t.geojson in -o out")
        features = json.loads((here / "t.geojson").read_text())["features"]
        assert [area(each["geometry"]["coordinates"][0]) for each in features] == [16, 16]


def test_another_steps_table_is_said_not_to_be_geojson(cli):
    np.save("mask.npy", np.eye(4, dtype="uint8"))
    assert "only `contours` gives GeoJSON" in cli("measure mask.npy --table a.geojson").err
    assert "plain table" not in cli("contours mask.npy --table a.geojson").err
