"""Sets of OME-TIFF files, in and out."""

import os
from pathlib import Path

import numpy as np
import ome_types
import pytest
import tifffile

import clvision
from tests.axes.stacks import load_series, save_ome
from tests.support.images import assert_same

AS_SET = "copy --split in.ome.tif -o out --name 'p&{frame}.ome.tif'"


def save_set(pixels):
    """A file for each channel of CZYX."""
    model = ome_types.model
    count, depth = pixels.shape[:2]
    ids = [f"urn:uuid:00000000-0000-0000-0000-00000000000{n}" for n in range(count)]
    files = [model.TiffData.UUID(value=ids[n], file_name=f"c{n}.ome.tif") for n in range(count)]
    described = model.Pixels(
        dimension_order="XYZCT",
        type="uint8",
        **dict(zip(("size_c", "size_z", "size_y", "size_x"), pixels.shape, strict=True)),
        size_t=1,
        tiff_data_blocks=[
            model.TiffData(first_c=n, ifd=0, plane_count=depth, uuid=files[n]) for n in range(count)
        ],
    )
    for n in range(count):
        xml = model.OME(images=[model.Image(pixels=described)], uuid=ids[n]).to_xml()
        options = {"photometric": "minisblack", "metadata": None, "description": xml.strip()}
        tifffile.imwrite(f"c{n}.ome.tif", pixels[n], **options)


def test_a_set_of_files_is_one_image_and_must_be_whole(cli, rng):
    pixels = rng.integers(0, 255, (3, 2, 6, 7), "uint8")
    save_set(pixels)
    assert "set of 3 files" in cli("copy c1.ome.tif out.ome.tif").err
    assert_same(tifffile.imread("out.ome.tif"), pixels)
    tifffile.imwrite("c2.ome.tif", pixels[0], photometric="minisblack", ome=False)
    assert "c2.ome.tif is no longer" in cli("copy c1.ome.tif other.ome.tif", 1).err
    os.remove("c2.ome.tif")
    assert "z 0, c 2, t 0 is missing: it is in c2" in cli("copy c1.ome.tif other.ome.tif", 1).err
    assert not os.path.exists("other.ome.tif")


@pytest.mark.parametrize("axes", ["TZCYX", "CTZYX"])
def test_numbered_files_are_written_as_one_set(cli, rng, axes):
    pixels = rng.integers(0, 999, (2, 2, 2, 6, 7), "uint16")
    save_ome("in.ome.tif", pixels, axes, ["DAPI", "GFP"], PhysicalSizeX=0.5, PhysicalSizeZ=2)
    cli(AS_SET)
    [(found, actual)] = load_series("out/p&0.ome.tif")
    assert found == axes
    assert_same(actual, pixels)
    whole = ome_types.from_tiff("out/p&0.ome.tif", validate=True)
    described = whole.images[0].pixels
    assert [each.name for each in described.channels] == ["DAPI", "GFP"]
    assert (described.physical_size_x, described.physical_size_z) == (0.5, 2)
    for number, block in enumerate(described.tiff_data_blocks[1:], 1):
        own = ome_types.from_tiff(f"out/p&{number}.ome.tif", validate=True)
        assert (block.uuid.file_name, block.uuid.value) == (f"p&{number}.ome.tif", own.uuid)
        assert (own.binary_only.metadata_file, own.binary_only.uuid) == ("p&0.ome.tif", whole.uuid)
    for number in (0, 5):
        with pytest.warns(UserWarning, match="set of 8 files"):
            image = clvision.read(f"out/p&{number}.ome.tif")
        assert_same(image.array(axes.lower()), pixels)


def test_a_written_set_keeps_series_colour_and_pyramids(cli, rng):
    series = [rng.integers(0, 255, shape, "uint8") for shape in ((2, 32, 48, 3), (3, 5, 6))]
    with tifffile.TiffWriter("in.ome.tif") as file:
        file.write(series[0], tile=(16, 16), subifds=1, metadata={"axes": "TYXS"})
        file.write(series[0][:, ::2, ::2], tile=(16, 16), subfiletype=1)
        file.write(series[1], photometric="minisblack", metadata={"axes": "ZYX"})
    cli(AS_SET)
    assert len(ome_types.from_tiff("out/p&0.ome.tif", validate=True).images) == 2
    with tifffile.TiffFile("out/p&0.ome.tif") as file:
        assert [each.axes for each in file.series] == ["TYXS", "ZYX"]
        assert file.series[0].levels[1].shape == (2, 16, 24, 3)
        for actual, pixels in zip(file.series, series, strict=True):
            assert_same(actual.asarray(), pixels)
    cli("copy --series 1 'out/p&1.ome.tif' back.ome.tif")
    assert_same(tifffile.imread("back.ome.tif"), series[1])


def test_files_of_two_runs_are_never_taken_for_one_set(cli, rng):
    save_ome("in.ome.tif", rng.integers(0, 255, (3, 6, 7), "uint8"), "ZYX")
    cli(AS_SET)
    earlier = Path("out/p&1.ome.tif").read_bytes()
    cli(f"slice --z 0:2 then {AS_SET}")
    assert "no longer a file of the set" in cli("stats 'out/p&2.ome.tif'", 1).err
    cli(f"{AS_SET} --no-clobber")
    assert len(tifffile.imread("out/p&0.ome.tif")) == 2
    Path("out/p&1.ome.tif").write_bytes(earlier)
    assert "p&1.ome.tif is no longer" in cli("copy 'out/p&0.ome.tif' x.tif", 1).err
    os.remove("out/p&0.ome.tif")
    assert "a set is written whole" in cli(f"{AS_SET} --no-clobber", 1).err
    assert Path("out/p&1.ome.tif").read_bytes() == earlier and not os.path.exists("out/p&0.ome.tif")


def test_other_names_give_files_that_stand_alone(cli, rng):
    pixels = rng.integers(0, 255, (2, 6, 7), "uint8")
    save_ome("in.ome.tif", pixels, "ZYX")
    assert "for one OME-TIFF set" in cli("copy --split in.ome.tif p.ome.tif").err
    cli("copy --split in.ome.tif -o out --name {frame}/p.ome.tif")
    for number, plane in enumerate(pixels):
        assert_same(clvision.read(f"p.ome-{number:04}.tif"), plane)
        assert_same(clvision.read(f"out/{number}/p.ome.tif"), plane)


def test_bytes_in_memory_cannot_name_files_to_be_read(here, rng):
    save_set(rng.integers(0, 255, (3, 2, 6, 7), "uint8"))
    with pytest.raises(clvision.Error, match="read from its folder"):
        clvision.decode(Path("c0.ome.tif").read_bytes())


def test_a_batch_takes_a_set_once(cli, rng):
    pixels = rng.integers(0, 255, (3, 2, 6, 7), "uint8")
    save_set(pixels)
    save_ome("in.ome.tif", pixels[0], "ZYX")
    cli("copy --split in.ome.tif -o second --name c{frame}.ome.tif")
    Path("damaged.ome.tif").write_bytes(b"II*\0")
    said = cli("copy . -o out", 1).err
    assert "covers 3 other files" in said and "3 done, 1 failed" in said
    assert sorted(map(str, Path("out").rglob("*.tif"))) == [
        f"out/{name}.ome.tif" for name in ("c0", "in", "second/c0")
    ]
    assert_same(tifffile.imread("out/c0.ome.tif"), pixels)
    assert_same(tifffile.imread("out/second/c0.ome.tif"), pixels[0])


@pytest.mark.parametrize(
    "line",
    [
        "invert c0.ome.tif c0.ome.tif",
        "invert c0.ome.tif c2.ome.tif",
        "invert c0.ome.tif c1.ome.tif -o . --in-place",
        "max --with c0.ome.tif a.tif c1.ome.tif",
    ],
)
def test_no_file_of_a_set_is_replaced_by_its_result(cli, here, rng, line):
    save_set(pixels := rng.integers(0, 255, (3, 2, 6, 7), "uint8"))
    save_ome("a.tif", pixels, "CZYX")
    before = {path: path.read_bytes() for path in here.glob("*.tif")}
    assert "would break the set" in cli(line, 1).err
    assert before == {path: path.read_bytes() for path in here.glob("*.tif")}


def test_a_sequence_takes_a_set_once(cli, rng):
    pixels = rng.integers(0, 255, (3, 2, 6, 7), "uint8")
    save_set(pixels)
    cli("copy --sequence c0.ome.tif ./c1.ome.tif c2.ome.tif -o all.ome.tif")
    assert_same(tifffile.imread("all.ome.tif"), pixels)


@pytest.mark.parametrize("line", ["copy c0.ome.tif", "max --with c0.ome.tif a.tif b.tif"])
def test_resume_sees_a_change_in_any_file_of_a_set(cli, rng, line):
    pixels = rng.integers(0, 255, (3, 2, 6, 7), "uint8")
    save_set(pixels)
    for name in ("a.tif", "b.tif"):
        save_ome(name, np.zeros_like(pixels), "CZYX")
    line += " -o out --resume --jobs 1"
    cli(line)
    assert "skipped" in cli(line).err
    pixels[2] //= 2
    text = tifffile.tiffcomment("c2.ome.tif")
    tifffile.imwrite("c2.ome.tif", pixels[2], metadata=None, description=text)
    cli(line)
    for path in Path("out").glob("*.tif"):
        assert_same(tifffile.imread(path), pixels)
    os.remove("c1.ome.tif")
    assert "is missing" in cli(line, 1).err


def test_resume_skips_a_written_set_only_if_it_is_whole(cli, rng):
    pixels = rng.integers(0, 255, (3, 6, 7), "uint8")
    save_ome("in.ome.tif", pixels, "ZYX")
    cli(AS_SET)
    assert "skipped" in cli(f"{AS_SET} --resume").err
    os.remove("out/p&2.ome.tif")
    cli(f"{AS_SET} --resume")
    assert_same(tifffile.imread("out/p&0.ome.tif"), pixels)
