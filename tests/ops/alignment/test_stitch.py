import json
import tracemalloc

import cv2
import numpy as np
import pytest
import tifffile

import clvision
from clvision.ops.alignment import _grid
from tests.ops.alignment.pairs import photograph
from tests.support.command import load, save
from tests.support.images import assert_same

SCENE = photograph("astronaut")


def ground(rng, side):
    """Detail of every size."""
    layers = (
        cv2.resize(rng.random((side // n, side // n), "float32"), (side, side)) for n in (2, 9, 40)
    )
    return (sum(layers) * 85).astype("uint8")


def cut(rng, scene, columns, rows, side, overlap, jitter):
    places = np.mgrid[:rows, :columns].reshape(2, -1).T[:, ::-1] * (side - overlap)
    places += rng.integers(0, jitter + 1, places.shape)
    places -= places.min(axis=0)
    return np.stack([scene[y : y + side, x : x + side] for x, y in places]), places


def stitched(tiles, **options):
    image, table = clvision.stitch(tiles[..., None], table=True, **options)
    return image[0, ..., 0], np.column_stack([table["left"], table["top"]]), table["matched"]


@pytest.mark.parametrize(("side", "overlap", "jitter"), [(160, 32, 8), (480, 120, 25)])
def test_tiles_give_the_scene_back_exactly(rng, side, overlap, jitter):
    scene = SCENE if side < 200 else ground(rng, 1300)
    tiles, places = cut(rng, scene, 3, 3, side, overlap, jitter)
    result, found, matched = stitched(tiles, grid=(3, 3), overlap=overlap)
    assert_same(found, places.astype("int32"))
    expected = np.zeros_like(result)
    for (x, y), tile in zip(places, tiles, strict=True):
        expected[y : y + side, x : x + side] = tile
    assert_same(result, expected)
    assert matched.all()


def test_noise_and_shading_do_not_move_a_tile(rng):
    tiles, places = cut(rng, ground(rng, 800), 4, 3, 200, 30, 6)
    shade = 1 - 0.4 * np.add.outer(*[np.linspace(-1, 1, 200) ** 2] * 2) / 2
    spoilt = tiles * shade * rng.uniform(0.8, 1, (12, 1, 1)) + rng.normal(0, 5, tiles.shape)
    assert (
        stitched(spoilt.clip(0, 255).astype("uint8"), grid=(4, 3), overlap="15%")[1] == places
    ).all()


def test_a_seam_is_a_ramp_and_tiles_without_a_match_are_named(cli):
    for name, value in (("a", 100), ("b", 205)):
        save(f"in/{name}.png", np.full((30, 60), value, "uint8"))
    ran = cli("stitch --grid 2x1 --overlap 20 --sequence in -o out.png")
    assert "could not match 2 tiles" in ran.err and "0 (a.png), 1 (b.png)" in ran.err
    assert (load("out.png") == np.r_[[100] * 40, 105:205:5, [205] * 40]).all()


def test_the_others_are_placed_around_a_tile_that_matches_nothing(rng):
    tiles, places = cut(rng, ground(rng, 520), 3, 3, 160, 32, 8)
    tiles[4] = rng.integers(0, 256, tiles[4].shape)
    with pytest.warns(clvision.ClvisionWarning, match="1 tile with any neighbour.* for 4$"):
        _, found, matched = stitched(tiles, grid=(3, 3), overlap="20%")
    assert np.flatnonzero(~matched).tolist() == [4]
    assert (found == places)[matched].all() and np.abs(found - places).max() <= 8


def test_a_wrong_match_is_outvoted_by_the_whole_grid(rng):
    places = np.mgrid[:4, :5].reshape(2, -1).T[:, ::-1] * 100 + rng.integers(0, 9, (20, 2))
    pairs = [(n, n + 1, (100, 0)) for n in range(20) if n % 5 < 4] + [
        (n, n + 5, (0, 100)) for n in range(15)
    ]
    links = [
        _grid.Link(a, b, np.array(step), places[b] - places[a] + 20 * ((a, b) == (6, 7)))
        for a, b, step in pairs
    ]
    layout = _grid.fitted(links, 5, 4)
    assert_same(layout.places, places - places.min(axis=0))
    assert [link[:2] for link in layout.contradicted] == [(6, 7)]


def test_it_undoes_tile():
    chain = clvision.Pipeline().tile(size=200, overlap=50).stitch(grid=(4, 2), overlap=50)
    assert_same(np.asarray(chain(clvision.Image(SCENE[:300]))), SCENE[:300])


def test_channels_share_their_tiles_place(cli, rng):
    scene = np.dstack([rng.integers(0, 9, SCENE.shape, "uint8"), SCENE])
    for number, left in enumerate((0, 153)):
        planes = scene[:200, left : left + 200].transpose(2, 0, 1)
        tifffile.imwrite(f"{number}.tif", planes, imagej=True, metadata={"axes": "CYX"})
    cli("stitch --grid 2x1 --overlap 25% --sequence 0.tif 1.tif -o out.tif")
    with tifffile.TiffFile("out.tif") as file:
        assert file.series[0].axes == "CYX"
        assert_same(file.asarray(), scene[:200, :353].transpose(2, 0, 1))


@pytest.mark.parametrize("planes", [1, 2])
def test_each_row_names_its_tiles_file(cli, rng, planes):
    tiles, places = cut(rng, SCENE, 3, 1, 160, 40, 4)
    for number, tile in enumerate(tiles):
        channels = np.stack([tile] * planes)
        tifffile.imwrite(f"{number}.tif", channels, imagej=True, metadata={"axes": "CYX"})
    line = "stitch --grid 3x1 --overlap 40 --json --sequence 0.tif 1.tif 2.tif -o out.tif"
    rows = map(json.loads, cli(line).out.splitlines())
    assert [(row["file"], row["left"]) for row in rows] == [
        (f"{number}.tif", left) for number, (left, _) in enumerate(places)
    ]


def test_a_grid_far_larger_than_the_budget(cli, rng, monkeypatch):
    monkeypatch.setenv("CLVISION_GUARD", "0")
    scene = ground(rng, 512)
    tiles, _ = cut(rng, np.tile(scene, (9, 9)), 10, 10, 448, 32, 0)
    save("tiles.npy", tiles[..., None])
    cli("slice --frame 0:2 then stitch --grid 2x1 --overlap 32 tiles.npy warm.tif")
    tracemalloc.start()
    try:
        cli("stitch --grid 10x10 --overlap 32 --max-memory 10M --compression 0 tiles.npy out.tif")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 10 << 20
    assert_same(load("out.tif"), np.tile(scene, (9, 9))[:4192, :4192])


def test_a_wrong_count_is_refused():
    with pytest.raises(clvision.ImageError, match="needs 4 tiles, but got 3"):
        clvision.stitch(np.zeros((3, 9, 9, 1), "uint8"), grid=2, overlap=1)


def test_nodata_gives_way_in_a_seam_and_fills_what_no_tile_covers(cli):
    scene = SCENE.astype("int16")
    tiles = np.stack([scene[:200, :200], scene[4:204, 150:350]])
    tiles[0, 50:60, 170:180] = tiles[1, 100:110, 10:20] = -1
    save("tiles.npy", tiles[..., None])
    cli("stitch --grid 2x1 --overlap 50 --nodata -1 tiles.npy out.tif")
    expected = scene[:204, :350]
    expected[200:, :150] = expected[:4, 200:] = -1
    assert_same(load("out.tif"), expected)
