"""`--3d` from file to file: axes, order, units, memory and refusals."""

import tracemalloc

import numpy as np
import pytest
import tifffile
from scipy import ndimage

import clvision
from tests.axes.stacks import load_series, save_imagej, save_ome
from tests.support.command import process, save
from tests.support.images import PUBLIC, needs_public_data
from tests.volumes.support import balls, blobs, calibrated, noise, same

CUBE = np.ones((3, 3, 3))


def dilated(pixels, axes):
    return ndimage.grey_dilation(pixels, [3 if a in "zyx" else 1 for a in axes.lower()])


@pytest.mark.parametrize("memory", ["", "--max-memory 200K"])
@pytest.mark.parametrize(("writer", "axes"), [(save_imagej, "TZCYX"), (save_ome, "CTZYX")])
def test_each_channel_and_time_is_a_volume_and_the_order_stays(cli, rng, writer, axes, memory):
    pixels = noise(rng, shape=[{"T": 2, "Z": 20, "C": 3, "Y": 30, "X": 40}[a] for a in axes])
    writer("in.tif", pixels, axes)
    ran = cli(f"dilate then save side.tif then invert --3d {memory} in.tif out.tif")
    assert not ran.err
    for name, expected in [("side", dilated(pixels, axes)), ("out", ~dilated(pixels, axes))]:
        [(own_axes, result)] = load_series(f"{name}.tif")
        assert own_axes == axes
        same(result, expected)


def test_plain_frames_and_a_sequence_of_files_are_slices(cli, rng):
    volume = save("plain.tif", noise(rng))
    names = [f"slices/{z:02}.png" for z in range(len(volume))]
    for name, pixels in zip(names, volume, strict=True):
        save(name, pixels)
    cli("--3d dilate plain.tif a.tif")
    cli("dilate --3d --sequence slices b.tif")
    same(tifffile.imread("a.tif"), dilated(volume, "zyx"))
    same(tifffile.imread("b.tif"), dilated(volume, "zyx"))
    save(names[3], volume[3, :5])
    ran = cli("dilate --3d --sequence slices c.tif", status=1)
    assert "number 3 is 75x5 u16 and the first is 75x21 u16" in ran.err


def test_a_long_sequence_needs_few_open_files(here, rng):
    volume = noise(rng, "uint8", (300, 8, 8))
    names = [f"slices/{z:03}.png" for z in range(len(volume))]
    for name, pixels in zip(names, volume, strict=True):
        save(name, pixels)

    def few_files():
        resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128))

    resource = pytest.importorskip("resource")
    process("dilate --3d --sequence slices out.tif", preexec_fn=few_files)
    same(tifffile.imread("out.tif"), dilated(volume, "zyx"))


def test_a_volume_larger_than_the_budget(cli, rng, monkeypatch):
    monkeypatch.setenv("CLVISION_GUARD", "0")
    mask = save("in.tif", np.tile(balls((20, 128, 128), (9, 99, 99, 8)), (80, 1, 1)))
    line = "dilate then label then measure --3d --max-memory 20M in.tif"
    cli(line)
    tracemalloc.start()
    try:
        rows = cli(line).rows
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [float(row["z"]) for row in rows] == list(range(9, 1600, 20))
    # Each slice's header comes on top. The labels alone would take four times the mask.
    assert peak < (20 << 20) + len(mask) * (8 << 10) < 2 * mask.nbytes


def test_objects_in_cubic_micrometres_with_each_channel(cli, rng):
    mask, stain = blobs(rng, share=0.1), noise(rng, "uint8")
    pixels = np.stack([mask, stain], axis=1)
    save_imagej("in.tif", pixels, "ZCYX", size=0.5, spacing=3)
    line = "channel --pick 0 then measure --with input --per-channel --3d --units in.tif"
    rows = cli(line).rows
    labels, count = ndimage.label(mask, CUBE)
    every = range(1, count + 1)
    assert [float(row["volume"]) for row in rows] == (
        np.bincount(labels.ravel())[1:] * 0.75
    ).tolist()
    assert [float(row["mean_1"]) for row in rows] == pytest.approx(
        ndimage.mean(stain, labels, every)
    )
    assert {row["unit"] for row in rows} == {"µm"} and "slice" not in rows[0]


def test_times_have_rows_of_their_own(cli, rng):
    pixels = noise(rng, shape=(3, 4, 5, 6))
    save_imagej("in.tif", pixels, "TZYX", spacing=2)
    rows = cli("stats --3d --units in.tif").rows
    assert [(row["frame"], row["time"], int(row["sum"])) for row in rows] == [
        (str(t), str(t), pixels[t].sum()) for t in range(3)
    ]


def test_slice_and_project_go_with_it(cli, rng):
    pixels = noise(rng, shape=(2, 8, 2, 9, 10))
    save_imagej("in.tif", pixels, "TZCYX")
    cli("slice --t 1 --z 2:7 then dilate then project --axis z --method min --3d in.tif out.tif")
    same(tifffile.imread("out.tif"), dilated(pixels[1, 2:7], "zcyx").min(axis=0))


def test_extra_images_are_volumes_or_serve_every_slice(cli, rng):
    volume, other = save("in.tif", noise(rng)), save("other.tif", noise(rng))
    save("flat.png", other[0])
    cli("max --with other.tif then min --with flat.png --3d in.tif out.tif")
    same(tifffile.imread("out.tif"), np.minimum(np.maximum(volume, other), other[0]))
    save("short.tif", other[:5])
    assert "75x21x9 and 75x21x5" in cli("max --with short.tif --3d in.tif o.tif", status=1).err


def test_an_element_is_a_stack(cli, rng):
    volume, element = save("in.tif", noise(rng)), save("e.tif", blobs(rng, (5, 3, 7), 0.5))
    cli("erode --element e.tif --border reflect --3d in.tif out.tif")
    same(tifffile.imread("out.tif"), ndimage.grey_erosion(volume, footprint=element))
    assert "add --3d" in cli("erode --element e.tif in.tif out.tif", status=2).err


@pytest.mark.parametrize("name", ["out.tif", "out.ome.tif", "out.ome.zarr"])
def test_the_spacing_of_slices_is_written(cli, rng, name):
    save_imagej("in.tif", noise(rng, shape=(8, 10, 12)), "ZYX", size=0.5, spacing=3)
    cli(f"resize --scale 0.5 then flip --axis z --3d in.tif {name}")
    image = clvision.read(name)
    assert (image.axes, image.array().shape, image.spacing) == ("zyx", (4, 5, 6), (6, 1, 1))


def test_resume_tells_the_two_apart(cli, rng):
    volume = save("in/a.tif", noise(rng))
    cli("dilate in -o out")
    cli("dilate in -o out --resume --3d")
    same(tifffile.imread("out/a.tif"), dilated(volume, "zyx"))


def test_explain_shows_the_volume_and_its_bands(cli, rng):
    save("in.tif", noise(rng, shape=(200, 64, 64)))
    text = cli("gaussian --sigma 1 --3d --max-memory 1M --explain in.tif out.tif").out.decode()
    assert "read in.tif: 64x64x200 u16" in text and " slices" in text


def test_the_run_says_what_it_takes_for_a_volume(cli, rng):
    save_imagej("stack.tif", noise(rng), "ZYX")
    save_imagej("film.tif", noise(rng), "TYX")
    assert "--3d takes it as a volume" in cli("dilate stack.tif out.tif").err
    assert "finds no z axis" in cli("dilate --3d film.tif out.tif").err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("rotate --angle 9 --3d", "rotate does not work on volumes"),
        ("canny --3d", "canny does not work on volumes"),
        ("bilateral --3d", "bilateral does not work on volumes"),
        ("text hello --3d", "text does not work on volumes"),
        ("dilate --size 5x5 --3d", "5x5x1 keeps to a slice"),
        ("dilate --size 5x5x3", "is for volumes; add --3d"),
        ("gaussian --sigma 1x1x2", "is for volumes; add --3d"),
        ("flip --axis z", "is for volumes; add --3d"),
        ("label --connectivity 26", "is for volumes; add --3d"),
        ("label --connectivity 8 --3d", "give 6"),
        ("keep --where 'area > 1' --3d", "area is not one of the columns label, volume"),
        ("keep --where 'volume > 1'", "add --3d"),
        ("measure --columns perimeter --3d", "perimeter is not one of"),
        ("dilate --roi 2x2+0+0 --3d", "--roi does not work with --3d"),
        ("dilate --border undefined --3d", "undefined does not work with --3d"),
        ("peaks --draw --3d", "--draw does not work with --3d"),
        ("resize --fit 9 --3d", "--fit has no use with --3d"),
        ("convolve --matrix 1,2//3 --3d", "its slices differ in size"),
    ],
)
def test_refusals(cli, rng, here, line, cause):
    save("in.tif", noise(rng))
    assert cause in cli(f"{line} in.tif out.tif", status=2).err
    assert not (here / "out.tif").exists()


def test_units_need_the_spacing_of_the_slices(rng):
    image = clvision.Image(blobs(rng), axes="zyx", spacing={"x": 1, "y": 1})
    with pytest.raises(clvision.ImageError, match="needs the spacing of the slices"):
        clvision.measure(image, units=True, volume=True)


def test_python_keeps_named_axes_and_writes_to_out(rng):
    pixels = noise(rng, shape=(6, 2, 7, 8))
    result = clvision.dilate(clvision.Image(pixels, axes="zcyx"), volume=True)
    same(result, dilated(pixels, "zcyx"))
    same(clvision.invert(result), ~dilated(pixels, "zcyx"))
    same(clvision.dilate(result, volume=True), dilated(dilated(pixels, "zcyx"), "zcyx"))
    volume, out = pixels[:, 0], np.empty((6, 7, 8), "uint16")
    assert clvision.dilate(volume, volume=True, out=out) is out
    same(out, dilated(volume, "zyx"))
    assert clvision.dilate(calibrated(volume), volume=True).spacing == (2, 0.5, 0.25)


@needs_public_data
def test_real_nuclei(cli):
    path = PUBLIC / "real/xyz_8bit__nuclei_autothresh.tif"
    rows = cli(["threshold", "--otsu", "then", "measure", "--3d", "--units", path]).rows
    assert len(rows) == 79
    assert sum(float(row["volume"]) for row in rows) == pytest.approx(55511.5, abs=0.05)
