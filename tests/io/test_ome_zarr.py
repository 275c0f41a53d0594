"""OME-Zarr, made and checked by the zarr library and a validator."""

import os
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
import tifffile

import clvision
from clvision import io
from clvision.io.storage.location import LocalPath
from tests.support.command import files_under, load, save, started, wait_until
from tests.support.images import ROOT, assert_same, noise
from tests.support.ome_zarr import make_zarr, pixels_of, validated

zarr = pytest.importorskip("zarr")
VERSIONS = pytest.mark.parametrize("version", ["0.4", "0.5"])


def frames(path, **options):
    with io.open_image(path, io.ReadOptions(**options)) as file:
        return [frame.loaded() for frame in file.frames]


def planes(path, **options):
    return np.stack([frame.pixels()[..., 0] for frame in frames(path, **options)])


@VERSIONS
def test_axes_units_and_channels_come_through(version, cli, rng):
    data = rng.integers(0, 4096, (2, 3, 5, 21, 34), "uint16")
    make_zarr("a.zarr", data, "tczyx", version, chunks=(1, 2, 3, 8, 16))
    spec = frames("a.zarr")[0].spec
    assert spec.channel_names == ("dye 0", "dye 1", "dye 2")
    assert (spec.grid.scales[0], spec.stack.axis("t").scale) == ((300, "nm", 0), (50, "ms", 0))
    assert_same(planes("a.zarr"), data.transpose(0, 2, 1, 3, 4).reshape(-1, 21, 34))
    assert_same(planes("a.zarr", level=1)[1], data[0, 1, 0, ::2, ::2])
    assert frames("a.zarr", level=1)[0].spec.grid.scales[0].spacing == 600
    with pytest.raises(clvision.FileError, match="2 levels"):
        frames("a.zarr", level=2)

    cli(f"invert a.zarr/ b.zarr/ --format zarr:{version}")
    assert_same(pixels_of("b.zarr"), 65535 - data)
    before, after = validated("a.zarr", version), validated("b.zarr", version)
    assert after["multiscales"][0]["axes"] == before["multiscales"][0]["axes"]
    assert after["multiscales"][0]["datasets"][0] == before["multiscales"][0]["datasets"][0]
    for old, new in zip(before["omero"]["channels"], after["omero"]["channels"], strict=True):
        assert (new["label"], new["color"]) == (old["label"], old["color"])
        assert (new["window"]["start"], new["window"]["end"]) == (10, 200)


@VERSIONS
def test_levels_are_means_and_bands_change_nothing(version, cli, rng):
    pixels = save("a.tif", noise(rng, 1030, 601))
    cli(f"invert a.tif a.zarr --format zarr:{version} --max-memory 256K")
    assert len(validated("a.zarr", version)["multiscales"][0]["datasets"]) == 3
    assert_same(pixels_of("a.zarr"), 255 - pixels)
    means = (255 - pixels[:, :600]).reshape(515, 2, 300, 2).mean((1, 3))
    assert pixels_of("a.zarr", 1).shape == (515, 301)
    assert_same(pixels_of("a.zarr", 1)[:, :300], np.floor(means + 0.5).astype("uint8"))


def test_colour_plain_frames_and_every_type_come_back(cli, rng):
    picture = save("a.png", noise(rng, 9, 14, 4))
    cli("copy a.png a.zarr")
    cli("copy a.zarr b.png")
    assert_same(load("b.png"), picture)
    assert_same(pixels_of("a.zarr"), picture.transpose(2, 0, 1))
    for dtype in ("uint8", "int16", "uint32", "int32", "float32"):
        stack = rng.integers(0, 200, (3, 5, 7, 1)).astype(dtype)
        clvision.write("s.zarr", stack)
        assert [a["name"] for a in validated("s.zarr", "0.5")["multiscales"][0]["axes"]] == [*"zyx"]
        assert_same(pixels_of("s.zarr"), stack[..., 0])
    assert frames("s.zarr")[0].spec.grid.scales is None


@VERSIONS
def test_labels_go_into_their_image(version, cli):
    mask = np.zeros((2, 20, 30), "uint8")
    mask[:, 2:5, 2:5] = mask[:, 10:16, 20:23] = 255
    make_zarr("a.zarr", mask, "zyx", version)
    for name in ("cells", "again", "cells"):
        cli(f"label a.zarr a.zarr/labels/{name}")
    validated("a.zarr", version)
    assert "image-label" in validated("a.zarr/labels/cells", version, "ImageLabel")
    attributes = zarr.open_group("a.zarr/labels", mode="r").attrs.asdict()
    assert attributes.get("ome", attributes)["labels"] == ["cells", "again"]
    assert set(np.unique(pixels_of("a.zarr/labels/cells", 1))) == {0, 1, 2}
    assert [row["area"] for row in cli("measure a.zarr/labels/cells").rows] == ["9", "18"] * 2
    assert "labels/cells" in cli("copy a.zarr b.zarr").err
    assert "is not one" in cli("label a.zarr none.zarr/labels/cells", 1).err


@pytest.mark.parametrize(
    ("steps", "rounding"),
    [
        ([(2, 4, 4)], np.ceil),
        ([(1, 2, 2), (2, 4, 4), (4, 8, 8)], np.floor),
        ([(3, 1, 3), (3, 5, 9)], np.ceil),
        ([(1.25, 1.5, 2.5)], np.ceil),
    ],
)
@pytest.mark.parametrize("source", ["labels.tif", "--sequence labels"])
def test_labels_have_the_levels_of_their_image(cli, rng, steps, rounding, source):
    labels = rng.integers(1, 999, (9, 21, 1101), "uint16")
    tifffile.imwrite("labels.tif", labels, imagej=True, metadata={"axes": "ZYX"})
    os.mkdir("labels")
    for z, plane in enumerate(labels):
        tifffile.imwrite(f"labels/{z}.tif", plane)
    image, datasets = zarr.open_group("a.zarr", zarr_format=2), []
    for level, step in enumerate([(1, 1, 1), *steps]):
        shape = rounding(np.divide(labels.shape, step)).astype(int).tolist()
        image.create_array(str(level), shape=shape, dtype="uint8")
        changes = [{"type": "scale", "scale": list(step)}]
        datasets.append({"path": str(level), "coordinateTransformations": changes})
    axes = [{"name": name, "type": "space"} for name in "zyx"]
    image.attrs["multiscales"] = [{"version": "0.4", "axes": axes, "datasets": datasets}]
    cli(f"copy {source} -o a.zarr/labels/n")
    assert (
        validated("a.zarr/labels/n", "0.4", "ImageLabel")["multiscales"][0]["datasets"] == datasets
    )
    for level, step in enumerate(steps, 1):
        nearest = [
            (np.arange(n) * by).astype(int)
            for n, by in zip(image[str(level)].shape, step, strict=True)
        ]
        assert_same(pixels_of("a.zarr/labels/n", level), labels[np.ix_(*nearest)])


def test_stacks_in_a_sequence_are_times_and_stray_frames_are_refused(cli, rng):
    data = rng.integers(0, 255, (3, 2, 4, 5, 6), "uint8")
    for time, stack in enumerate(data):
        make_zarr(f"in/{time}.zarr", stack, "czyx", "0.5")
    assert "taken as times" in cli("copy --sequence in -o a.zarr").err
    assert_same(pixels_of("a.zarr"), data)
    validated("a.zarr", "0.5")
    assert "do not fill" in cli("slice --frame 1:9 --sequence in -o b.zarr", 1).err


def test_series_and_plates(cli, rng):
    first, second = noise(rng, 6, 8), noise(rng, 7, 9)
    for root, paths, attributes in (
        ("series.zarr", ("0", "1"), {"bioformats2raw.layout": 3}),
        ("plate.zarr", ("A/1/0", "A/1/1"), {"plate": {"wells": [{"path": "A/1"}]}}),
    ):
        zarr.open_group(root, zarr_format=2).attrs.update(attributes)
        for path, pixels in zip(paths, (first, second), strict=True):
            make_zarr(f"{root}/{path}", pixels, "yx", "0.4")
        if "plate" in attributes:
            well = {"well": {"images": [{"path": "0"}, {"path": "1"}]}}
            zarr.open_group(f"{root}/A/1", zarr_format=2).attrs.update(well)
        assert [frame.spec.width for frame in frames(root)] == [8, 9]
        assert_same(planes(root, series=1)[0], second)
        assert_same(planes(f"{root}/{paths[1]}")[0], second)
        assert "--series" in cli(f"copy {root} out.zarr", 1).err


@pytest.mark.parametrize("coding", [{}, {"shards": (4, 32, 32)}], ids=["chunks", "shards"])
def test_only_the_chunks_that_are_needed_are_read_and_each_once(coding, cli, rng, monkeypatch):
    data = rng.integers(1, 255, (4, 1024, 512), "uint8")
    data = data[:, :64, :64] if coding else data
    side = 16 if coding else 256
    make_zarr("a.zarr", data, "zyx", "0.5", chunks=(4, side, side), **coding)
    asked, read = [], LocalPath.read
    monkeypatch.setattr(LocalPath, "read", lambda p, *span: asked.append(p.name) or read(p, *span))
    cli(f"crop --region 4x4+{side + 2}+2 a.zarr b.tif")
    assert_same(load("b.tif"), data[:, 2:6, side + 2 : side + 6])
    # A shard's index is a request of its own.
    expected = ["a.zarr/0/c/0/0/0"] * 2 if coding else ["a.zarr/0/c/0/0/1"]
    assert [name for name in asked if "/c/" in name] == expected


@pytest.mark.parametrize(
    ("version", "coding", "chunk"),
    [
        ("0.4", {}, "0/1/1"),
        ("0.4", {"compressors": None}, "0/1/1"),
        ("0.5", {}, "0/c/1/1"),
        ("0.5", {"shards": (16, 16)}, "0/c/1/1"),
    ],
)
def test_a_missing_chunk_is_the_fill_value_and_a_damaged_one_an_error(
    version, coding, chunk, cli, rng
):
    pixels = noise(rng, 32, 32)
    chunks = (8, 8) if "shards" in coding else (16, 16)
    make_zarr("a.zarr", pixels, "yx", version, chunks=chunks, fill_value=7, **coding)
    file = Path("a.zarr", chunk)
    whole = file.read_bytes()
    for damaged in (whole[:-9], whole[:20], b"", b"rubbish" * 9):
        file.write_bytes(damaged)
        assert f"its chunk {chunk} " in cli("copy a.zarr b.zarr", 1).err
        assert os.listdir() == ["a.zarr"]
    file.unlink()
    pixels[16:, 16:] = 7
    assert_same(planes("a.zarr")[0], pixels)


def test_what_is_not_ome_zarr_is_named(cli, rng, monkeypatch):
    Path("empty.zarr").mkdir()
    zarr.create_array("bare.zarr", shape=(4, 4), dtype="uint8")
    assert "no such folder" in cli("info none.zarr", 1).err
    assert "unfinished" in cli("info empty.zarr", 1).err
    assert "no `multiscales`" in cli("info bare.zarr", 1).err
    make_zarr("a.zarr", noise(rng, 4, 4), "yx", "0.4")
    for name, old, new, cause in (
        ("0/.zarray", '"blosc"', '"pickle"', "pickled"),
        (".zattrs", '"path": "0"', '"path": "../bare.zarr"', "not inside it"),
        (".zattrs", '"datasets"', '"other"', "lacks 'datasets'"),
        (".zattrs", '"multiscales"', '"clvision": {"maximum": -1}, "multiscales"', "maximum is -1"),
        (".zattrs", "{", "", ".zattrs in it is damaged"),
    ):
        text = Path("a.zarr", name).read_text()
        Path("a.zarr", name).write_text(text.replace(old, new))
        assert cause in cli("copy a.zarr b.tif", 1).err
        Path("a.zarr", name).write_text(text)
    io.formats.format._module.cache_clear()
    monkeypatch.setitem(sys.modules, "clvision.io.formats.ome_zarr.read", None)
    assert 'pip install "clvision[science]"' in cli("copy a.zarr b.tif", 1).err


def test_only_another_image_is_replaced_and_none_of_it_stays(cli, rng):
    Path("mine.zarr").mkdir()
    Path("mine.zarr/notes.txt").write_text("mine")
    pixels = save("a.png", noise(rng, 6, 8))
    assert "holds other things" in cli("copy a.png mine.zarr", 1).err
    cli("copy a.png a.zarr --format zarr:0.4")
    cli("invert a.zarr a.zarr")
    assert_same(pixels_of("a.zarr"), 255 - pixels)
    assert "leaves it" in cli("copy a.png a.zarr --no-clobber").err
    save("black.png", pixels * 0)
    cli("copy black.png a.zarr")
    assert files_under("a.zarr") == ["0/zarr.json", "zarr.json"]


@VERSIONS
def test_other_zarr_data_is_never_replaced(cli, rng, version):
    pixels = save("a.png", noise(rng, 6, 8))
    plain = zarr.open_group("plain.zarr", mode="w", zarr_format=2 if version == "0.4" else 3)
    plain.create_array("mine", data=pixels)
    for name in ("image.zarr", "tables.zarr"):
        make_zarr(name, pixels, "yx", version)
    zarr.open_group("tables.zarr").create_group("tables").create_array("cells", data=pixels)
    before = files_under(".")
    for target in ("plain.zarr", "tables.zarr", "image.zarr/0"):
        assert "replaced" in cli(f"copy a.png {target}", 1).err
    assert files_under(".") == before
    cli("threshold --otsu then label image.zarr image.zarr/labels/cells")
    cli("label then save image.zarr/labels/more a.png image.zarr", 2)
    assert "labels, which go with it" in cli("invert image.zarr image.zarr").err


def test_a_killed_run_leaves_no_image_and_the_next_clears_up(cli, rng):
    save("a.npy", pixels := noise(rng, 8, 8))
    with started("copy - a.zarr") as child:
        child.stdin.write(Path("a.npy").read_bytes() * 3)
        child.stdin.flush()
        wait_until(lambda: any("/c/" in name for name in files_under(".")))
        child.send_signal(signal.SIGKILL)
    assert not Path("a.zarr").exists()
    cli("copy a.npy a.zarr")
    assert sorted(os.listdir()) == ["a.npy", "a.zarr"]
    assert_same(pixels_of("a.zarr"), pixels)


def test_a_batch_of_them_is_resumed(cli, rng):
    for name in "ab":
        make_zarr(f"in/{name}.ome.zarr", noise(rng, 6, 8), "yx", "0.5")
    line = "invert in -o out --resume"
    assert "2 done" in cli(line).err
    assert "0 done, 2 skipped" in cli(line).err
    zarr.open_array("in/a.ome.zarr/0")[:] = 5
    assert "1 done, 1 skipped" in cli(line).err
    assert (pixels_of("out/a.ome.zarr") == 250).all()
    Path("out/b.ome.zarr/0/c/0/0").unlink()
    assert "1 done, 1 skipped" in cli(line).err


def test_in_object_storage(s3, cli, rng):
    pixels = save("a.png", noise(rng, 600, 700))
    cli("copy a.png s3://bucket/in/a.zarr")
    assert [p for m, p, *_ in s3.requests if m == "PUT"][-1] == "/bucket/in/a.zarr/zarr.json"
    s3.requests.clear()
    cli("crop --region 9x9+520+3 s3://bucket/in/a.zarr b.png")
    assert_same(load("b.png"), pixels[3:12, 520:529])
    assert [path for _, path, *_ in s3.requests if "/c/" in path] == ["/bucket/in/a.zarr/0/c/0/1"]

    line, keys = "invert s3://bucket/in -o s3://bucket/out --resume", s3.keys()
    s3.refusal = lambda method, path: 503 if path.endswith("0/c/1/1") else None
    assert "its chunk 0/c/1/1 cannot be read" in cli(line, 1).err
    cli("invert a.png s3://bucket/in/a.zarr", 1)
    assert s3.keys() == keys
    s3.refusal = lambda method, path: None
    assert "1 done" in cli(line).err and "1 skipped" in cli(line).err
    cli("invert s3://bucket/out/a.zarr s3://bucket/out/a.zarr")
    assert_same(planes("s3://bucket/out/a.zarr")[0], pixels)
    assert [key.replace("out/", "in/") for key in s3.keys("out/") if "jsonl" not in key] == keys


def test_a_file_from_bioformats2raw():
    path = ROOT.parent / "shared/data/real/xyz_8bit__mitotic_plate_calibrated.ome.zarr"
    if not path.exists():
        pytest.skip("the shared data is absent")
    assert planes(str(path)).shape == (6, 263, 263) and planes(str(path)).sum() == 4380918
    assert frames(str(path))[0].spec.stack.axis("z").scale[:2] == (3, "µm")
