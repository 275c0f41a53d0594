import runpy

import numpy as np
import pytest
from numpy.lib.recfunctions import structured_to_unstructured
from scipy import ndimage
from skimage import feature

import clvision
from tests.ops.features.pictures import greedy, texture
from tests.ops.variants import exhaustive
from tests.support.images import ROOT, SAMPLES, noise


def by_definition(image, cell, block, block_stride, bins=9, norm="l2hys", signed=False):
    framed = np.pad(image.astype("float64"), 1, "edge")
    gx, gy = framed[1:-1, 2:] - framed[1:-1, :-2], framed[2:, 1:-1] - framed[:-2, 1:-1]
    length = np.floor(np.hypot(gx, gy) + 0.5) * 255 / np.iinfo(image.dtype).max
    degrees = np.degrees(np.arctan2(gy, gx)) + 1e-11
    phase = np.floor(degrees % 360 * 256 / 360 + 0.5) % 256 if signed else np.floor(degrees % 180)
    share, lower = np.modf(phase * bins / (255 if signed else 180) + 0.5)
    is_lower = lower[..., None] % bins == np.arange(bins)
    votes = is_lower * (length * (1 - share))[..., None]
    votes += np.roll(is_lower, 1, axis=2) * (length * share)[..., None]
    rows = []
    for top in range(0, image.shape[0] - block[1] + 1, block_stride[1]):
        for left in range(0, image.shape[1] - block[0] + 1, block_stride[0]):
            part = votes[top : top + block[1], left : left + block[0]]
            v = part.reshape(-1, cell[1], block[0] // cell[0], cell[0], bins).sum((1, 3)).ravel()
            v /= np.sqrt(v.sum() if norm == "l1" else v @ v) + 0.1 * len(v)
            if norm == "l2hys":
                v = np.minimum(v, 0.2)
                v /= np.sqrt(v @ v) + 0.001
            rows.append([left, top, *v])
    return np.array(rows)


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("uint8", {"cell": (8, 8), "block": (16, 16), "block_stride": (8, 8)}),
        ("uint8", {"cell": (11, 3), "block": (11, 9), "block_stride": (22, 6), "norm": "l1"}),
        ("uint8", {"cell": (2, 2), "block": (6, 2), "block_stride": (2, 4), "signed": True}),
        *exhaustive(
            ("uint16", {"cell": (5, 5), "block": (5, 5), "block_stride": (5, 5), "bins": 5})
        ),
    ],
)
def test_descriptor_follows_the_definition(rng, dtype, options):
    steps = (rng.integers(0, 3, (37, 53)) * 100).astype(dtype)
    for image in (noise(rng, 37, 53, dtype=dtype), steps):
        values = structured_to_unstructured(clvision.hog(image, **options))
        np.testing.assert_allclose(values, by_definition(image, **options), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize(
    ("slope", "signed", "votes"),
    [
        # Gradients are twice the slope. 53° is 3.15 bins and a half, and a cell has 64 pixels.
        ((3, 4), False, {3: 640 * 0.85, 4: 640 * 0.15}),
        ((5, 0), False, {0: 320, 1: 320}),
        ((0, 2), False, {5: 256}),
        ((-3, -4), False, {3: 640 * 0.85, 4: 640 * 0.15}),
        # 157° is 8.35 bins and a half, so a share goes round to bin 0.
        ((-12, 5), False, {8: 1664 * 0.65, 0: 1664 * 0.35}),
        # Upwards is 192 of 256; 192 × 9 / 255 + 0.5 is 7 and 47/170.
        ((0, -2), True, {7: 256 * 123 / 170, 8: 256 * 47 / 170}),
    ],
)
def test_a_ramp_gives_the_votes_that_follow_from_the_manual(slope, signed, votes):
    y, x = np.indices((24, 24)) - 12
    ramp = (128 + slope[0] * x + slope[1] * y).clip(0, 255).astype("uint8")
    expected = np.array([votes.get(number, 0) for number in range(9)])
    table = clvision.hog(ramp, block=8, norm="l2", signed=signed)
    middle = structured_to_unstructured(table)[4, 2:]
    np.testing.assert_allclose(middle, expected / (np.linalg.norm(expected) + 0.9), atol=1e-5)


def test_each_cells_mean_direction_is_scikit_images(rng):
    smooth = ndimage.gaussian_filter(rng.normal(size=(96, 96)), 5)
    image = ((smooth - smooth.min()) / np.ptp(smooth) * 255).astype("uint8")
    ours = structured_to_unstructured(clvision.hog(image, block=8, bins=18, norm="l2"))[:, 2:]
    theirs = feature.hog(image, 180, (8, 8), (1, 1), "L2", feature_vector=False)[:, :, 0, 0]
    # Directions are doubled, so that 0° and 180° are one. Our bin n lies at n - 0.5.
    our_mean = ours.reshape(12, 12, 18) @ np.exp(2j * np.pi * (np.arange(18) - 0.5) / 18)
    their_mean = theirs @ np.exp(2j * np.pi * np.arange(180) / 180)
    is_clear = (abs(their_mean) > theirs.sum(axis=2) / 2)[1:-1, 1:-1]
    apart = np.degrees(np.angle(our_mean / their_mean))[1:-1, 1:-1] / 2
    assert is_clear.sum() > 60 and abs(apart[is_clear]).max() < 2


def test_flat_images_give_zeros_and_small_ones_no_rows():
    assert clvision.hog(np.full((16, 16), 9, "uint8"), norm="l2").tolist() == [(0,) * 38]
    assert len(clvision.hog(np.zeros((15, 99), "uint8"))) == 0
    assert len(clvision.detect(np.zeros((20, 20), "uint8"), model=np.ones(73), size=(24, 16))) == 0


def test_every_window_is_scored_and_each_models_finds_are_thinned_out(rng):
    image = texture(rng, 80, 104).astype("uint8")
    blocks = by_definition(image, (8, 8), (16, 16), (8, 8))[:, 2:].reshape(9, 12, 36)
    sizes, expected = [(32, 24), (16, 48)], []
    models = [rng.normal(size=count * 36 + 1) for count in (6, 5)]
    for index, ((width, height), model) in enumerate(zip(sizes, models, strict=True)):
        windows = [
            (x, y, blocks[y // 8 : (y + height) // 8 - 1, x // 8 : (x + width) // 8 - 1])
            for y in range(0, 80 - height + 1, 8)
            for x in range(0, 104 - width + 1, 16)
        ]
        rows = [(x, y, width, height, np.append(w, 1) @ model, index) for x, y, w in windows]
        expected.append(sorted(rows, key=lambda row: -row[4]))
    for distance, threshold in ((0, -99), (20, -3)):
        options = {"stride": (16, 8), "threshold": threshold, "min_distance": distance}
        table = clvision.detect(image, model=models, size=sizes, **options)
        above = ([row for row in rows if row[4] > threshold] for rows in expected)
        wanted = [row for rows in above for row in greedy(rows, distance)]
        assert len(wanted) > 5
        np.testing.assert_allclose(table.tolist(), wanted, atol=1e-4)


def test_bad_options_are_named(tmp_path):
    image = np.zeros((200, 200), "uint8")
    (short := tmp_path / "short.txt").write_text("1 2 3\n4\n")
    with pytest.raises(clvision.UsageError, match=r"short\.txt has 4 numbers.* needs 3781"):
        clvision.detect(image, model=[np.ones(3781), short])
    with pytest.raises(clvision.UsageError, match="--block 12x12 must be a multiple of --cell 8x8"):
        clvision.hog(image, block=12)


def assert_each_found_once(table, centres):
    found = np.column_stack([table["left"], table["top"]]) + 23.5
    near = np.linalg.norm(found[:, None] - centres, axis=2) < 10
    assert (near.sum(axis=0) == 1).all() and near.any(axis=1).all()


def test_the_example_trains_a_model_that_finds_discs_and_not_other_shapes(rng, tmp_path, capsys):
    example = runpy.run_path(str(ROOT / "examples" / "train_detector.py"))
    example["main"](path := tmp_path / "disc.txt")
    assert capsys.readouterr().out.count("found one") == 4
    np.testing.assert_allclose(np.loadtxt(path), np.loadtxt(SAMPLES / "disc.txt"), atol=2e-4)
    for _ in range(3):
        picture, discs = example["scene"](rng)
        assert_each_found_once(clvision.detect(picture, model=path, size=48), discs)
