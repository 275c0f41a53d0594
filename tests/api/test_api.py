import inspect
import pickle
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy import ndimage

import clvision
from clvision.device.choice import choose
from tests.support.images import assert_same, noise


def dilated(image):
    return ndimage.grey_dilation(image, (3, 3, 1)[: image.ndim], mode="nearest")


def test_any_view_is_accepted_and_never_changed(rng):
    base = noise(rng, 30, 40, 3, "uint16")
    before = base.copy()
    frozen = np.frombuffer(base.tobytes(), "uint16").reshape(base.shape)
    unaligned = np.frombuffer(b"\0" + base.tobytes(), "uint16", offset=1).reshape(base.shape)
    views = base[::-2, ::3], base[..., 1], base[..., ::-1], base[..., 0].T, np.asfortranarray(base)
    for view in (*views, np.broadcast_to(base[0, :, 0], (5, 40)), frozen, unaligned):
        assert_same(clvision.dilate(view), dilated(np.array(view)))
    assert_same(clvision.dilate(base.astype(">u2")), dilated(base))
    assert_same(base, before)


def test_other_types_become_ours():
    assert_same(clvision.copy(np.eye(2, dtype=bool)), np.eye(2, dtype="uint8") * 255)
    assert_same(clvision.copy([[1, -2]]), np.array([[1, -2]], "int32"))
    with pytest.warns(clvision.ClvisionWarning, match="f32"):
        assert clvision.copy(np.eye(2)).dtype == "float32"
    for bad in (
        [[2**40]],
        np.eye(2, dtype=complex),
        np.zeros((2, 2, 5), "uint8"),
        np.zeros((0, 3)),
        7,
    ):
        with pytest.raises(clvision.ImageError):
            clvision.copy(bad)


@pytest.mark.parametrize("shape", [(4, 5), (4, 5, 1), (4, 5, 3), (1, 4, 5, 1), (2, 4, 5, 3)])
def test_the_shape_is_kept(shape):
    assert clvision.invert(np.zeros(shape, "uint8")).shape == shape


@pytest.mark.parametrize("guard", ["0", "1"])
def test_results_are_the_callers_own(rng, monkeypatch, guard):
    monkeypatch.setenv("CLVISION_GUARD", guard)
    image = noise(rng, 20, 30)
    held = clvision.copy(clvision.Image(image))
    results = [
        clvision.copy(image),
        clvision.crop(image, region="30x5+0+0"),
        clvision.invert(image),
    ]
    want = [result.copy() for result in results]
    original = image.copy()
    image[:] = 0
    for _ in range(4):
        clvision.dilate(image)
    for result, expected in zip(results, want, strict=True):
        assert_same(result, expected)
    assert_same(held, original)


def test_out(rng):
    image = noise(rng, 20, 70)
    want, canvas = dilated(image), np.zeros((30, 90), "uint8")
    for out in (np.empty_like(image), canvas[2:22, 5:75], np.empty((70, 20), "uint8").T, image):
        assert clvision.dilate(image, out=out) is out
        assert_same(out, want)
    assert canvas.sum() == want.sum()
    for wrong in (np.empty((20, 70), "uint16"), np.empty((3, 3), "uint8"), [1]):
        with pytest.raises(clvision.Error, match="out="):
            clvision.dilate(image, out=wrong)


def test_a_large_call_on_a_cpu_copies_nothing(monkeypatch):
    monkeypatch.setenv("CLVISION_GUARD", "0")
    if not choose().shares_memory:
        pytest.skip("this device has memory of its own")
    image, out = np.zeros((3001, 2000), "uint8"), np.empty((3001, 2000), "uint8")
    clvision.dilate(image[:9])
    tracemalloc.start()
    clvision.dilate(image, out=out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < image.nbytes / 10


def test_threads(rng, monkeypatch):
    monkeypatch.setenv("CLVISION_GUARD", "0")
    images = [noise(rng, 30 + n, 50 + n) for n in range(8)]
    shared = clvision.invert(clvision.Image(images[0]))

    def work(number):
        image = images[number % 8]
        assert_same(clvision.dilate(image), dilated(image))
        assert_same(clvision.invert(shared), images[0])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(400)))


def test_pipelines_with_and_without_strings(rng):
    image, other = noise(rng, 20, 30), noise(rng, 20, 30)
    want = np.maximum(dilated(image) - image, other)
    built = clvision.Pipeline().as_("a").dilate().subtract("a").max(other)
    parsed = clvision.Pipeline.parse("dilate then subtract --with input\nmax --with b")
    assert_same(built(image), want)
    assert_same(parsed(image, images={"b": other}, out=np.empty_like(image)), want)
    with pytest.raises(clvision.UsageError, match="no image is named 'b'"):
        parsed(image)


def test_tables_are_structured_arrays():
    stack = np.arange(8, dtype="uint8").reshape(2, 2, 2, 1)
    assert clvision.stats(stack[1])["sum"].tolist() == [22]
    assert clvision.stats(stack)[["frame", "sum"]].tolist() == [(0, 6), (1, 22)]


def test_functions_have_real_signatures_and_refuse_unknown_options():
    assert {"image", "radius", "shape", "out"} <= set(inspect.signature(clvision.dilate).parameters)
    assert {"fill_holes", "and_", "blur", "Image"} <= set(clvision.__all__)
    assert all(getattr(clvision, name) for name in clvision.__all__)
    with pytest.raises(clvision.UsageError, match="no option --raduis"):
        clvision.dilate(np.zeros((2, 2), "uint8"), raduis=1)


@pytest.mark.parametrize(
    "image, advice", [("a.png", r"read\(path\)"), (3, "value="), ([[1, 2], [3]], "array")]
)
def test_what_is_no_image_gets_our_error_and_the_way_out(image, advice):
    with pytest.raises(clvision.ImageError, match=advice):
        clvision.dilate(image)


PIXEL = np.zeros((1, 1), "uint8")


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: clvision.read(3),
        lambda: clvision.read("a.png", max_pixels="many"),
        lambda: clvision.write(PIXEL, "a.png"),
        lambda: clvision.write("a.png", PIXEL, format=3),
        lambda: clvision.write("a.png", PIXEL, compression=2.5),
        lambda: clvision.Image(PIXEL, metadata={"dpi": (9, 9)}),
        lambda: clvision.Image(PIXEL, metadata=clvision.Metadata(dpi=300)),
        lambda: clvision.Image(PIXEL, metadata=clvision.Metadata(icc="sRGB")),
        lambda: clvision.Pipeline.parse(["dilate"]),
        lambda: clvision.Pipeline().then("dilate"),
        lambda: clvision.Pipeline().as_(3),
        lambda: clvision.Pipeline().save(None),
        lambda: clvision.Pipeline().dilate()(PIXEL, images=[PIXEL]),
    ],
)
def test_an_argument_of_the_wrong_kind_is_a_usage_error(here, mistake):
    with pytest.raises(clvision.UsageError):
        mistake()
    assert not list(here.iterdir())


def test_an_image_on_the_device_can_go_to_another_process(rng):
    pixels, metadata = noise(rng, 5, 6), clvision.Metadata(dpi=(9, 9))
    image = clvision.dilate(clvision.Image(pixels, labels=True, metadata=metadata))
    again = pickle.loads(pickle.dumps(image))
    assert_same(np.asarray(clvision.dilate(again)), dilated(dilated(pixels)))
    assert again.metadata == metadata
    with pytest.raises(clvision.ImageError, match="labels"):
        clvision.box(again)


@pytest.mark.parametrize("nodata", [-9999, 1.5, float("nan")])
def test_metadata_with_a_nodata_that_no_pixel_can_have_is_refused(nodata):
    with pytest.raises(clvision.UsageError, match=r"metadata's nodata: .* is not a u8 value"):
        clvision.Image(np.ones((4, 4), "uint8"), metadata=clvision.Metadata(nodata=nodata))


@pytest.mark.parametrize(
    ("step", "options", "text", "shape"),
    [
        ("pad", {"by": 1}, "pad --by 1", (5, 6, 7)),
        ("pad", {"by": (1, 1)}, "pad --by 1,1", (3, 6, 7)),
        ("pad", {"by": (1, 1, 1, 1)}, "pad --by 1,1,1,1", (3, 6, 7)),
        ("crop", {"size": 2}, "crop --size 2", (2, 2, 2)),
        ("crop", {"size": (2, 2)}, "crop --size 2x2", (3, 2, 2)),
        ("crop", {"size": (2, None)}, "crop --size 2x", (3, 4, 2)),
    ],
)
def test_a_pipeline_as_text_means_the_same_for_a_volume(step, options, text, shape):
    pipeline, volume = getattr(clvision.Pipeline(), step)(**options), np.ones((3, 4, 5), "uint8")
    assert repr(pipeline) == f"<clvision.Pipeline {text}>"
    for each in (pipeline, clvision.Pipeline.parse(text)):
        assert each(volume, volume=True).shape == shape
