"""Tables inside a chain, and tables from files."""

import json

import cv2
import numpy as np
import pytest

import clvision
from clvision import Pipeline
from tests.support.command import load, save
from tests.support.images import SAMPLES, assert_same, noise

BLACK = np.zeros((40, 50), "uint8")


def marked(picture):
    return np.asarray(picture).any(axis=2)


def crosses(*points):
    expected = np.zeros(BLACK.shape, bool)
    for x, y in points:
        expected[y, x - 3 : x + 4] = expected[y - 3 : y + 4, x] = True
    return expected


@pytest.mark.parametrize(
    ("steps", "by_columns"),
    [
        ("fast --max 30", True),
        ("minmax", True),
        ("canny then hough", True),
        ("threshold --otsu then measure", False),
        ("histogram", False),
        ("median then compare --with input --max-changed 100%", False),
    ],
)
def test_draw_of_a_table_is_the_steps_own_drawing(cli, steps, by_columns):
    scene = SAMPLES / "scene.png"
    cli(f"{steps} --draw --table t.csv {scene} own.png")
    ran = cli(f"{steps} then as t then from input then draw --with t {scene} named.png")
    assert not ran.out
    assert_same(load("named.png"), load("own.png"))
    if by_columns:
        cli(f"{steps} --json --table t.jsonl {scene}")
        for table in ("t.csv", "t.jsonl"):
            cli(f"draw --with {table} {scene} saved.png")
            assert_same(load("saved.png"), load("own.png"))


def test_the_chain_goes_on_with_the_measured_image(cli, rng):
    image = save("a.png", noise(rng, 30, 40, 4))
    [row, *_] = cli("stats then flip --axis x a.png o.png").rows
    assert float(row["mean"]) == pytest.approx(image[..., 0].mean())
    assert_same(load("o.png"), image[:, ::-1])
    named = "minmax then as m then fast then as c then draw --with m"
    assert "strength" in cli(f"{named} --table - a.png o.png").rows[0]


def test_rows_and_names_outlive_a_step_across_frames(rng):
    frames = np.zeros((3, *BLACK.shape, 1), "uint8")
    for n in range(3):
        frames[n, 10, 10 + 9 * n] = 200 + n
    image, table = Pipeline().stats().project(method="max")(frames)
    assert table[["frame", "max"]].tolist() == [(0, 200), (1, 201), (2, 202)]
    assert_same(image[0], frames.max(axis=0))
    chain = Pipeline().fast().as_("c").slice(frame=2).multiply(value=0).draw("c")
    assert_same(marked(chain(frames)[0]), crosses((28, 10)))


def test_a_named_table_is_the_same_in_bands(rng, bands):
    image = noise(rng, 900, 400, 3)
    chain = Pipeline.parse("harris then as c then invert then draw --with c")
    with pytest.warns(clvision.ClvisionWarning, match="draw takes"):
        assert_same(chain(image, max_memory="1500K"), chain(image))
    assert bands


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("fast then as c then add --with c", "`c` names a table"),
        ("as c then draw --with c", "`c` names an image"),
        ("draw --with c", "no table is named 'c'"),
        ("draw --with .", "is a folder"),
    ],
)
def test_names_of_the_wrong_kind_are_refused(cli, line, message):
    save("a.png", BLACK)
    assert message in cli(f"{line} a.png o.png", status=2).err


def test_a_table_is_not_drawn_on_a_resized_image():
    with pytest.raises(clvision.ImageError, match="50x40 image on a 25x20"):
        Pipeline.parse("fast then as c then resize --scale 0.5 then draw --with c")(BLACK)


def test_shapes_lie_where_opencv_draws_them():
    def near(table, expected):
        drawn, square = marked(clvision.draw(BLACK, table)).astype("uint8"), np.ones((3, 3))
        return (drawn <= cv2.dilate(expected, square)).all() and (
            expected <= cv2.dilate(drawn, square)
        ).all()

    assert near({"x": 20, "y": 18, "radius": 15}, cv2.circle(BLACK.copy(), (20, 18), 15, 1))
    assert near({"x0": 3, "y0": 30, "x1": 44, "y1": 5}, cv2.line(BLACK.copy(), (3, 30), (44, 5), 1))
    box = {"left": 5, "top": 6, "width": 20, "height": 10}
    assert near(box, cv2.rectangle(BLACK.copy(), (5, 6, 20, 10), 1))
    rings = np.array([[(2, 2), (40, 5), (9, 35)], [(30, 30), (45, 20), (45, 37)]])
    table = {"ring": [0] * 3 + [1] * 3, "x": rings[..., 0].ravel(), "y": rings[..., 1].ravel()}
    assert near(table, cv2.polylines(BLACK.copy(), rings, True, 1))
    assert clvision.draw(BLACK, [(9, 9)], color="#102030")[9, 9].tolist() == [16, 32, 48]


@pytest.mark.parametrize(
    "data",
    [
        b"10 12\n30 20\n",
        b"\xef\xbb\xbfCorners, by x\r\n\r\nY;X;Note;\r\n12;10;a, b;\r\n;;;\r\n20;30;;\r\n",
        "name\tx\ty\nfirst one\t10\t12\n\t30\t20\n".encode("utf-16"),
        b' ,Mean grey,"X","Y"\n1,7,10.0,12\n2,8,3e1,20\n',
        b'note,x,y\n"two\nlines",10,12\nb,30,20\n',
        b'{"x": 10, "y": 12}\n\n{"y": 20, "x": 30, "z": null}\n',
    ],
)
def test_tables_as_people_save_them(tmp_path, data):
    (path := tmp_path / "t").write_bytes(data)
    assert_same(marked(clvision.draw(BLACK, path)), crosses((10, 12), (30, 20)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("left,top,width\n1,2,3\n", "no column height"),
        ("x,z\n1,2\n", "no column y"),
        ("a,b\n1,2\n", "no column x or y"),
        ("x;y\n1,5;2\n", "line 2: in the column x.*with a point"),
        ("x,y\n1,5,2,5\n", "line 2: it has 4 columns"),
        ('x,y,note\n1,2,"open\n3,4,b\n', "line 2: a quotation mark is never closed"),
        ("x,y,x\n1,2,3\n", "two columns named x"),
        ('{"x": 1, "y": 2}\n{"x": 1}\n', "line 2: it has no y"),
    ],
)
def test_a_fault_in_a_table_is_named(tmp_path, text, message):
    (path := tmp_path / "t").write_text(text)
    with pytest.raises(clvision.Error, match=message):
        clvision.draw(BLACK, path)


def test_each_file_and_frame_gets_its_own_rows(cli, here):
    for name in "abc":
        save(f"in/{name}.tif", np.stack([BLACK, BLACK]))
    places = [("a", 0, 10), ("a", 1, 20), ("b", 1, 30), ("b", 5, 40)]
    rows = ({"file": f"old/{n}.png", "frame": frame, "x": x, "y": 9} for n, frame, x in places)
    (here / "t.jsonl").write_text("\n".join(map(json.dumps, rows)))
    told = cli("draw --with t.jsonl in -o out").err
    assert "c.tif: t.jsonl has no rows for this file" in told and "1 row for frames" in told
    for name in "abc":
        for frame, picture in enumerate(load(f"out/{name}.tif")):
            own = [(x, 9) for *place, x in places if place == [name, frame]]
            assert_same(marked(picture), crosses(*own))


def test_a_table_in_units_is_not_drawn_as_pixels(cli, here):
    (here / "found.csv").write_text("x,y,unit\n1.5,2,mm\n")
    clvision.write("in.png", np.zeros((9, 9), "uint8"))
    assert "the table is in mm" in cli("draw --with found.csv in.png out.png", 1).err
