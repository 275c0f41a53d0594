import cv2
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import clvision
from clvision.core.samples import described
from clvision.ops.features import _fourier
from tests.ops.features.pictures import khronos
from tests.ops.variants import exhaustive
from tests.support.images import assert_same, needs_public_data, noise


def by_definition(image, template, method):
    if method == "hamming":
        windows = sliding_window_view(image, template.shape)
        return np.bitwise_count(windows ^ template).mean(axis=(2, 3))
    windows = sliding_window_view(image.astype("float64"), template.shape)
    template = template.astype("float64")
    if method == "ccoeff-norm":
        windows = windows - windows.mean(axis=(2, 3), keepdims=True)
        template = template - template.mean()
    change = windows - template
    terms = {"l1": np.abs(change), "l2": change**2}.get(method[:2], windows * template)
    if not method.endswith("norm"):
        return terms.mean(axis=(2, 3))
    norm = np.sqrt((windows**2).sum(axis=(2, 3)) * (template**2).sum())
    return terms.sum(axis=(2, 3)) / np.where(norm, norm, 1)


U8_METHODS = "hamming", "l1", "l2", "l2-norm", "ccorr", "ccorr-norm", "ccoeff-norm"


@pytest.mark.parametrize(
    ("dtype", "method"),
    [
        *(("uint8", m) for m in U8_METHODS),
        ("float32", "ccoeff-norm"),
        *exhaustive(("uint16", "l2-norm")),
    ],
)
def test_scores_follow_the_definition(rng, dtype, method):
    sizes = ((1, 1), (1, 1)), ((21, 45), (4, 7)), ((12, 9), (12, 6)), ((11, 330), (2, 301))
    for size, template_size in sizes:
        image, template = noise(rng, *size, dtype=dtype), noise(rng, *template_size, dtype=dtype)
        result = clvision.match(image, template, method=method)
        assert result.dtype == "float32"
        expected = by_definition(image, template, method)
        np.testing.assert_allclose(result, expected, rtol=2e-6, atol=1e-6 * (dtype != "uint8"))


def test_it_agrees_with_opencv_and_a_bright_image_does_not_overflow(rng):
    image = 255 - noise(rng, 300, 330) // 64
    template = image[17:290, 30:320]
    result = clvision.match(image, template)
    assert result[17, 30] == pytest.approx(1, abs=1e-6)
    centred = [a.astype("float32") - 253 for a in (image, template)]
    np.testing.assert_allclose(result, cv2.matchTemplate(*centred, cv2.TM_CCOEFF_NORMED), atol=1e-4)


@pytest.mark.parametrize("method", ["ccoeff-norm", *exhaustive(*U8_METHODS[2:-1])])
@pytest.mark.parametrize(
    ("size", "template_size"),
    [((301, 523), (37, 41)), ((520, 550), (261, 270)), ((100, 3000), (12, 901))],
)
def test_fourier_transforms_give_the_very_sums(rng, monkeypatch, method, size, template_size):
    image = 255 - noise(rng, *size) * (rng.random(size) < 0.1)
    template = image[5:, 7:][: template_size[0], : template_size[1]]
    assert _fourier.best_tiling(described(image[..., None]), template_size[::-1])
    transformed = clvision.match(image, template, method=method)
    monkeypatch.setattr(_fourier, "best_tiling", lambda image, size: None)
    assert_same(transformed, clvision.match(image, template, method=method))


@pytest.mark.parametrize("dtype", ["uint8", "float32"])
def test_what_is_flat_correlates_with_nothing(rng, dtype):
    flat, busy = np.full((9, 20), 77.7).astype(dtype), noise(rng, 9, 20, dtype=dtype)
    assert not clvision.match(flat, busy[:5, :7]).any()
    assert not clvision.match(busy, flat[:5, :7]).any()


def test_a_template_of_the_results_size_is_not_cut_into_bands(rng, bands):
    image = noise(rng, 199, 31)
    template = image[:100, :16]
    assert_same(clvision.match(image, template, max_memory="12K"), clvision.match(image, template))
    assert len(bands) > 1


def test_bad_input_is_named():
    small, large = np.zeros((4, 9), "float32"), np.zeros((8, 8), "float32")
    with pytest.raises(clvision.ImageError, match="9x4 template into a 8x8 image"):
        clvision.match(large, small)
    with pytest.raises(clvision.ImageError, match="compares bits"):
        clvision.match(large, large, method="hamming")


@needs_public_data
@pytest.mark.parametrize("method", ["hamming", "l1", "l2", "l2-norm", "ccorr-norm", "ccoeff-norm"])
def test_khronos_template_is_found(method):
    images = khronos("lena_gray_source.bmp"), khronos("lena_gray_template.bmp")
    scores = clvision.match(*images, method=method)
    best = scores.argmax() if method.startswith("c") else scores.argmin()
    assert np.abs(np.subtract(np.unravel_index(best, scores.shape), 24)).max() <= 1
