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


def test_a_flat_nifti_and_a_gzip_file_that_is_none(cli, rng):
    stored = rng.integers(0, 255, (7, 5), "uint8")
    nibabel.save(nibabel.Nifti1Image(stored, None), "a.nii")
    assert_same(planes("a.nii")[0], stored.T)
    Path("b.nii.gz").write_bytes(gzip.compress(b"text" * 200))
    assert "not an image" in cli("copy b.nii.gz b.tif", 1).err
