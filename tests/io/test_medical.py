"""DICOM and NIfTI."""

import gzip
import shutil
from pathlib import Path

import imagecodecs
import numpy as np
import pytest

import clvision
from clvision import io
from tests.support.command import files_under, load
from tests.support.images import assert_same

pydicom = pytest.importorskip("pydicom")
nibabel = pytest.importorskip("nibabel")


def frames(path, **options):
    with io.open_image(path, io.ReadOptions(**options)) as file:
        return [frame.loaded() for frame in file.frames]


def planes(path, **options):
    return np.stack([frame.pixels()[..., 0] for frame in frames(path, **options)])


def item(**fields):
    dataset = pydicom.Dataset()
    dataset.update(fields)
    return dataset


def dicom(path, stored, bits=12, coded=None, **fields):
    dataset = item(SOPClassUID=pydicom.uid.CTImageStorage, SeriesInstanceUID="1.2.3")
    dataset.set_pixel_data(stored, "RGB" if stored.shape[-1] == 3 else "MONOCHROME2", bits)
    dataset.update(fields)
    if coded:
        dataset.file_meta.TransferSyntaxUID = coded[0]
        dataset.PixelData = pydicom.encaps.encapsulate([coded[1](stored)])
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    dataset.save_as(path, enforce_file_format=True)


def series(folder, rng, heights=(0, 2.5, 5, 7.5), names="cadb", **fields):
    """Sagittal, and named out of order. Gives the Hounsfield units."""
    stored = rng.integers(0, 4096, (len(heights), 5, 7), "uint16")
    for number, (name, height) in enumerate(zip(names, heights, strict=True)):
        place = {"ImagePositionPatient": [-height, 3, 4], "InstanceNumber": number}
        place |= {"ImageOrientationPatient": [0, 1, 0, 0, 0, -1], "PixelSpacing": [0.5, 0.75]}
        rescale = {"RescaleSlope": 1, "RescaleIntercept": -1024, "SliceThickness": 9}
        dicom(f"{folder}/{name}", stored[number], **place | rescale | fields)
    return stored.astype("int16") - 1024


@pytest.mark.parametrize(
    ("dtype", "bits", "slope", "intercept", "result"),
    [
        ("uint16", 12, 1, -1024, "int16"),
        ("uint16", 16, 1, -1024, "float32"),
        ("int16", 16, 0.5, 3, "float32"),
        ("int16", 16, 1, 0, "int16"),
    ],
)
def test_rescale_is_applied(dtype, bits, slope, intercept, result, here):
    stored = np.array([[0, 1, 2**bits - 1, 77]]).astype(dtype)
    dicom("a.dcm", stored, bits, RescaleSlope=slope, RescaleIntercept=intercept)
    assert_same(planes("a.dcm")[0], (stored * float(slope) + intercept).astype(result))
    assert_same(np.asarray(clvision.decode(Path("a.dcm").read_bytes())), planes("a.dcm")[0])


def test_a_preamble_that_looks_like_tiff_does_not_mislead(here):
    dicom("a", stored := np.array([[1, 2]], "uint16"))
    Path("a").write_bytes(b"II*\0\xff\xff\0\0" + Path("a").read_bytes()[8:])
    assert_same(planes("a")[0], stored)


def test_a_folder_or_a_sequence_is_one_volume_in_order(cli, rng):
    expected = series("study/scan", rng)
    Path("study/scan/README.txt").write_text("notes")
    spec = frames("study/scan")[0].spec
    assert spec.stack.axis("z").scale[:2] == (2.5, "mm")
    assert [scale[:2] for scale in spec.grid.scales] == [(0.75, "mm"), (0.5, "mm")]
    cli("copy study/scan/ a.tif")
    cli("copy --sequence study/scan/a study/scan/b study/scan/c study/scan/d -o b.tif")
    cli("copy study -o out")
    for name in ("a.tif", "b.tif", "out/scan.tif"):
        assert_same(load(name), expected)


def test_a_series_in_object_storage(s3, here, rng):
    expected = series("scan", rng)
    for path in Path("scan").iterdir():
        s3.put(str(path), path.read_bytes())
    assert_same(planes("s3://bucket/scan"), expected)


def test_several_series_times_and_pictures_that_are_no_slices(cli, rng):
    series("scan", rng, SeriesNumber=1)
    second = series("scan", rng, (0, 1, 0, 1), "wxyz", SeriesNumber=2, SeriesInstanceUID="1.2.1")
    assert len(frames("scan")) == 8
    assert_same(planes("scan", series=1), second)
    assert frames("scan", series=1)[0].spec.stack.long_axes == "tz"
    for name in "ab":
        dicom(f"rays/{name}.dcm", colour := rng.integers(0, 255, (4, 5, 3), "uint8"), 8)
    cli("copy rays -o out")
    assert files_under("out") == ["a.tif", "b.tif"]
    assert_same(load("out/b.tif"), colour)


def test_a_series_that_is_no_even_volume_is_refused(cli, rng):
    def refusal(folder):
        return cli(f"copy {folder} a.tif", 1).err

    series("gap", rng, (0, 2.5, 7.5, 10))
    assert "uneven: a and d are 5 mm apart, and others 2.5 mm" in refusal("gap")
    for folder in ("twice", "size", "short"):
        series(folder, rng)
    shutil.copy("twice/a", "twice/a copy")
    assert "a and a copy lie in the same place" in refusal("twice")
    dicom("size/z", np.zeros((4, 4), "uint16"), ImagePositionPatient=[-10, 3, 4])
    assert "differ in size" in refusal("size")
    whole = Path("short/b").read_bytes()
    for length in (len(whole) - 10, 400, 140):
        Path("short/b").write_bytes(whole[:length])
        assert " b " in refusal("short")
    assert not Path("a.tif").exists()


def test_an_enhanced_file_has_a_place_and_a_rescale_for_each_frame(here, rng):
    stored = rng.integers(0, 4096, (3, 5, 7), "uint16")
    groups = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=[0, 0, 6 - 3 * n])],
            PixelValueTransformationSequence=[item(RescaleSlope=n + 1, RescaleIntercept=-5)],
        )
        for n in range(3)
    ]
    dicom("a.dcm", stored, PerFrameFunctionalGroupsSequence=groups)
    expected = (stored * np.arange(1, 4)[:, None, None] - 5).astype("int16")
    assert_same(planes("a.dcm"), expected[::-1])
    assert frames("a.dcm")[0].spec.stack.axis("z").scale.spacing == 3


@pytest.mark.parametrize(
    ("start", "orientation", "offsets"),
    [
        ([-7.5, 3, 4], [0, 1, 0, 0, 0, -1], [0, -2.5, -5, -7.5]),
        ([0, 3, 4], [0, 1, 0, 0, 0, -1], [0, 2.5, 5, 7.5]),
        ([0, 0, 7.5], [1, 0, 0, 0, 1, 0], [7.5, 5, 2.5, 0]),
        ([0, 0, 2.5], [1, 0, 0, 0, 1, 0], [0, -2.5, 5, 2.5]),
    ],
)
def test_a_dose_grid_runs_upwards_as_a_series_does(start, orientation, offsets, here, rng):
    stored = rng.integers(0, 4096, (4, 5, 7), "uint16")
    place = {"ImagePositionPatient": start, "ImageOrientationPatient": orientation}
    dicom("a.dcm", stored, GridFrameOffsetVector=offsets, **place)
    assert_same(planes("a.dcm"), pydicom.dcmread("a.dcm").pixel_array[np.argsort(offsets)])
    assert frames("a.dcm")[0].spec.stack.axis("z").scale == (2.5, "mm", 0)


def test_a_dose_grid_that_is_no_even_volume_is_refused(cli):
    for offsets, fault in (([0, 3, -6], "uneven"), ([0, -3], "3 frames, but offsets for 2")):
        dicom("a.dcm", np.zeros((3, 5, 7), "uint16"), GridFrameOffsetVector=offsets)
        assert fault in cli("copy a.dcm a.tif", 1).err


@pytest.mark.parametrize("sign", [1, -1])
def test_nuclear_medicine_runs_upwards(sign, here, rng):
    stored = rng.integers(0, 4096, (3, 5, 7), "uint16")
    dicom("a.dcm", stored, Modality="NM", SpacingBetweenSlices=4 * sign)
    assert_same(planes("a.dcm"), pydicom.dcmread("a.dcm").pixel_array[::sign])
    assert frames("a.dcm")[0].spec.stack.axis("z").scale.spacing == 4


def timed(path, order, content):
    """A frame for each (z, t), which holds 10 t + z."""
    groups = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=[0, 0, 3 * z])],
            FrameContentSequence=[item(**content(z + 1, t + 1))],
        )
        for z, t in order
    ]
    stored = np.stack([np.full((5, 7), 10 * t + z, "uint16") for z, t in order])
    dicom(path, stored, PerFrameFunctionalGroupsSequence=groups)


def test_times_go_by_their_stated_numbers(cli):
    order = (0, 0), (0, 1), (1, 1), (1, 0)
    timed("a.dcm", order, lambda z, t: {"TemporalPositionIndex": t})
    timed("b.dcm", order, lambda z, t: {"DimensionIndexValues": [z, t]})
    stored = pydicom.dcmread("a.dcm").pixel_array
    for number, (z, t) in enumerate(order):
        fields = {"InstanceNumber": number, "TemporalPositionIdentifier": t + 1}
        dicom(f"scan/{number}", stored[number], ImagePositionPatient=[0, 0, z], **fields)
    for name in ("a.dcm", "b.dcm", "scan"):
        assert_same(planes(name), np.sort(stored, axis=0))
        assert frames(name)[0].spec.stack.long_axes == "tz"
    timed("c.dcm", [(0, 0), (0, 1), (1, 1), (1, 2)], lambda z, t: {"TemporalPositionIndex": t})
    assert "frame 0 is of time 1, and frame 2 of time 2" in cli("copy c.dcm c.tif", 1).err


def test_lossless_jpeg_and_jpeg_ls(here, rng):
    stored = rng.integers(-2000, 2000, (9, 14), "int16")
    for syntax, encode in (
        (pydicom.uid.JPEGLosslessSV1, lambda p: imagecodecs.ljpeg_encode(p, bitspersample=16)),
        (pydicom.uid.JPEGLSLossless, imagecodecs.jpegls_encode),
    ):
        dicom("a.dcm", stored, 16, (syntax, lambda p, encode=encode: encode(p.view("uint16"))))
        assert_same(planes("a.dcm")[0], stored)


@pytest.mark.parametrize("name", ["a.nii", "a.nii.gz"])
@pytest.mark.parametrize("kind", ["Nifti1Image", "Nifti2Image"])
def test_nifti(name, kind, cli, rng):
    stored = rng.integers(-500, 500, (7, 5, 3, 2), "int16")
    image = getattr(nibabel, kind)(stored, np.diag([0.3, 0.5, 2, 1]))
    image.header.set_xyzt_units("mm", "msec")
    image.header.set_slope_inter(0.5, 10)
    Path("in").mkdir()
    nibabel.save(image, f"in/{name}")
    expected = (stored.T * 0.5 + 10).astype("float32")
    assert_same(planes(f"in/{name}"), expected.reshape(6, 5, 7))
    spec = frames(f"in/{name}")[0].spec
    assert (spec.grid.scales[0][:2], spec.stack.axis("z").scale.spacing) == ((0.3, "mm"), 2)
    assert spec.stack.axis("t").scale.unit == "ms"
    cli("copy in -o out")
    assert_same(load("out/a.tif"), expected)
    whole = Path("in", name).read_bytes()
    Path(name).write_bytes(whole[:-6])
    cli(f"copy {name} b.tif", 1)


def nifti(path, sform, pixdim=(1, 1, 1)):
    image = nibabel.Nifti1Image(np.ones((7, 5, 3), "uint8"), None)
    image.header.set_xyzt_units("mm")
    image.header.set_zooms(pixdim)
    image.header.set_sform(nibabel.affines.from_matvec(np.array(sform, float)), 2)
    nibabel.save(image, path)


def test_nifti_spacings_follow_the_sform(cli):
    turned = nibabel.eulerangles.euler2mat(0.2, 0.1, 0.3) * (0.5, 0.8, 3)
    for pixdim, is_told in (((1, 1, 1), True), ((0.5, 0.8, 3), False)):
        nifti("a.nii", turned, pixdim)
        ran, affine = cli("measure --3d --units a.nii"), nibabel.load("a.nii").affine
        assert float(ran.rows[0]["volume"]) == pytest.approx(105 * np.linalg.det(affine))
        assert ("0.5 x 0.8 x 3, as its sform says" in ran.err) == is_told
        assert "sheared" not in ran.err
        spec = frames("a.nii")[0].spec
        spacings = [scale.spacing for scale in (*spec.grid.scales, spec.stack.axis("z").scale)]
        assert spacings == pytest.approx(nibabel.affines.voxel_sizes(affine))


def test_a_sheared_or_empty_sform_is_told_of(cli):
    nifti("a.nii", [[1, 0, 0], [0, 1, 0.6], [0, 0, 0.8]])
    assert "sheared" in cli("stats a.nii").err
    for value in (0, np.nan):
        nifti("a.nii", np.full((3, 3), value), (2, 2, 2))
        ran = cli("measure --3d --units a.nii")
        assert "pixdim is used" in ran.err and float(ran.rows[0]["volume"]) == 105 * 8


@pytest.mark.parametrize("form", ["sform", "qform"])
@pytest.mark.parametrize(
    "axes", [np.diag([-1, 1, 1]), np.diag([1, 1, -1]), np.eye(3)[[1, 2, 0]]], ids=str
)
def test_a_nifti_that_is_not_ras_is_told_of(form, axes, cli, rng):
    nifti("mask.nii", np.eye(3))
    image = nibabel.Nifti1Image(stored := rng.integers(0, 255, (7, 5, 3), "uint8"), None)
    nibabel.save(image, "unplaced.nii")
    assert "RAS" not in cli("measure --3d --with unplaced.nii mask.nii").err
    getattr(image, f"set_{form}")(nibabel.affines.from_matvec(axes), 1)
    nibabel.save(image, "scan.nii")
    codes = "".join(nibabel.aff2axcodes(nibabel.load("scan.nii").affine))
    for line in ("measure --3d --with scan.nii mask.nii", "absdiff --with mask.nii scan.nii a.tif"):
        assert cli(line).err.count(f"scan.nii: its axes are {codes}, not RAS") == 1
    assert_same(planes("scan.nii"), stored.T)


def test_a_flat_nifti_and_a_gzip_file_that_is_none(cli, rng):
    stored = rng.integers(0, 255, (7, 5), "uint8")
    nibabel.save(nibabel.Nifti1Image(stored, None), "a.nii")
    assert_same(planes("a.nii")[0], stored.T)
    Path("b.nii.gz").write_bytes(gzip.compress(b"text" * 200))
    assert "not an image" in cli("copy b.nii.gz b.tif", 1).err


def test_a_table_names_each_slices_own_file_and_replaces_none(cli, rng):
    units = series("ct", rng)
    rows = cli("stats --sequence ct/a ct/b ct/c ct/d").out.decode().splitlines()[1:]
    sums = {row.split(",")[0]: int(row.split(",")[-1]) for row in rows}
    assert sums == {f"ct/{name}": plane.sum() for name, plane in zip("cadb", units, strict=True)}
    assert "would replace an image" in cli("stats ct --table ct/a", 2).err
