"""Planning never changes a pixel."""

import random
import re
import threading

import numpy as np
import pytest
import tifffile

import clvision
from clvision.device.choice import choose
from clvision.run.engine import Engine
from tests.support.command import load, save
from tests.support.devices import EXHAUSTIVE
from tests.support.images import BORDERS, assert_same, noise

STEPS = (
    "invert",
    "not",
    "add --value 70 --overflow wrap",
    "subtract --value 20",
    "multiply --value 1.5",
    "absdiff --with other.tif",
    "blend --with other.tif --weight 0.3",
    "max --with other.tif",
    "depth --to u16",
    "gray",
    "threshold --value 90",
    "invert --roi 20x9+5+3",
    "dilate",
    "erode --size 9x2 --border reflect",
    "gradient --border undefined",
    "flip --axis y",
)


@pytest.mark.parametrize("seed", range(40 if EXHAUSTIVE else 4))
@pytest.mark.slow
def test_a_chain_equals_its_steps_through_files(cli, rng, seed, monkeypatch):
    chosen = random.Random(seed).sample(STEPS, 6)
    chosen.sort(key=lambda step: "undefined" in step)  # no file keeps a valid region
    chosen = [s for n, s in enumerate(chosen) if "--roi" not in s or n or seed % 2]
    save("0.tif", noise(rng, 41, 53, 3))
    save("other.tif", noise(rng, 41, 53))
    for number, step in enumerate(chosen):
        cli(f"{step} {number}.tif {number + 1}.tif")
    want, chain = load(f"{len(chosen)}.tif"), " then ".join(chosen)
    cli(f"{chain} 0.tif fused.tif")
    assert_same(load("fused.tif"), want, chain)
    cli(f"{chain} --max-memory 24K 0.tif tiled.tif")
    assert_same(load("tiled.tif"), want, chain)
    monkeypatch.setattr(Engine, "fuses", False)
    cli(f"{chain} 0.tif unfused.tif")
    assert_same(load("unfused.tif"), want, chain)


@pytest.mark.parametrize("border", [*BORDERS, "ignore"])
def test_each_stage_has_its_border_at_the_true_edge(rng, border):
    image = noise(rng, 300, 40)
    steps = (
        clvision.Pipeline().dilate(size=(3, 8), border=border).erode(size=(7, 11), border=border)
    )
    for budget in ("14K", "20K"):
        assert_same(steps(image, max_memory=budget), steps(image))


def test_a_budget_that_is_too_small_names_the_least_that_works(rng):
    image = noise(rng, 400, 300)
    with pytest.raises(clvision.ImageError, match="one band") as refusal:
        clvision.dilate(image, radius=6, max_memory=100)
    least = re.search(r"--max-memory (\d+)K", str(refusal.value))[1]
    assert_same(
        clvision.dilate(image, radius=6, max_memory=f"{least}K"), clvision.dilate(image, radius=6)
    )
    with pytest.raises(clvision.ImageError):
        clvision.dilate(image, radius=6, max_memory=f"{int(least) - 1}K")


def test_branches_rejoin(cli, rng):
    image = save("in.png", noise(rng, 20, 40))
    cli(
        "invert then as a then dilate then save d.png "
        "then from a then absdiff --with input in.png out.png"
    )
    assert_same(load("d.png"), clvision.dilate(~image))
    assert_same(load("out.png"), abs(255 - 2 * image.astype(int)).astype("uint8"))


def test_a_very_long_chain(rng):
    image, steps = noise(rng, 3, 5), clvision.Pipeline()
    for _ in range(1201):
        steps = steps.dilate(size=1) if _ % 2 else steps.invert()
    assert_same(steps(image), ~image)


def test_statistics_see_only_the_valid_region(cli):
    save("in.png", np.full((10, 12), 9, "uint8"))
    [row] = cli("dilate --border undefined then erode --border undefined then stats in.png").rows
    assert (row["min"], row["sum"]) == ("9", str(9 * 6 * 8))


def test_one_frame_or_as_many_serve_a_stack(cli, rng):
    stack = save("in.npy", noise(rng, 12, 7).reshape(3, 4, 7, 1))
    save("one.npy", stack[0])
    save("two.npy", stack[:2])
    cli("max --with one.npy in.npy out.npy")
    assert_same(load("out.npy"), np.maximum(stack, stack[0]))
    assert "2 frames" in cli("max --with two.npy in.npy bad.npy", 1).err
    assert "3 frames" in cli("max --with in.npy two.npy bad.npy", 1).err


def test_explain_shows_fusion_and_writes_nothing(cli, here):
    save("in.png", np.zeros((4, 5, 3), "uint8"))
    plan = cli("gray then invert then dilate --explain in.png out.png").out.decode()
    assert re.search(r"gray \+ invert.*fused.*\n.*dilate.*border 1,1,1,1", plan)
    assert not (here / "out.png").exists()


def test_profile_shows_one_upload_and_one_read(cli):
    save("in.png", np.zeros((4, 5), "uint8"))
    times = cli("invert then dilate then invert --profile in.png out.png").err
    assert re.search(r"^upload +1 ", times, re.M) and re.search(r"^read back +1 ", times, re.M)


def test_a_drawing_that_goes_over_the_budget_says_so(rng):
    image = noise(rng, 200, 150)
    with pytest.warns(clvision.ClvisionWarning, match=r"--draw takes \d+K, more than --max-memory"):
        drawn = clvision.histogram(image, draw=True, max_memory="100K")
    assert_same(drawn.image, clvision.histogram(image, draw=True).image)


def test_the_strongest_corners_of_a_crowded_image_fit_a_small_budget(rng, monkeypatch):
    monkeypatch.setattr("clvision.plan.memory.SMALL_TABLE", 0)
    image = noise(rng, 900, 400)
    with pytest.warns(clvision.ClvisionWarning, match="kept the 10 strongest"):
        tight, roomy = (clvision.fast(image, max=10, max_memory=m) for m in ("100K", None))
    assert tight.tolist() == roomy.tolist()
    with pytest.raises(clvision.ImageError, match="a table may have a third") as refusal:
        clvision.fast(image, max_memory="100K")
    enough = re.search(r"give --max-memory (\w+)", str(refusal.value))[1]
    assert clvision.fast(image, max_memory=enough).tolist() == clvision.fast(image).tolist()


def test_a_crop_decodes_only_the_tiles_that_it_needs(cli, rng, monkeypatch):
    from clvision.io.formats.tiff_page import Page

    image, decoded, segment = noise(rng, 1024, 2048), [], Page._segment
    tifffile.imwrite("in.tif", image, tile=(128, 128), compression="zlib")
    monkeypatch.setattr(Page, "_segment", lambda page, n: decoded.append(n) or segment(page, n))
    cli("gaussian --sigma 2 then crop --region 100x1024+400+0 in.tif out.npy")
    assert sorted(set(decoded) - {0}) == list(range(3, 128, 16))  # the first is read ahead
    assert_same(np.load("out.npy"), clvision.gaussian(image, sigma=2)[:, 400:500])


def test_explain_shows_the_bands_that_the_run_then_uses(cli, rng, monkeypatch):
    from clvision.cli.console import Console

    monkeypatch.setattr("clvision.run.engine._CPU_TILING_THRESHOLD", 1 << 20)
    monkeypatch.setattr("clvision.run.engine._threads", threading.local())
    np.save("in.npy", noise(rng, 2000, 600))
    rows, line = (
        [],
        "dilate in.npy out.npy" + ("" if choose().info.type == "cpu" else " --max-memory 1M"),
    )
    monkeypatch.setattr(Console, "advanced", lambda self, done, total: rows.append(done))
    height = re.search(rb"made in bands of (\d+) rows", cli(f"{line} --explain").out)[1]
    cli(line)
    assert rows[:2] == [int(height), 2 * int(height)]


def test_out_belongs_to_the_result_and_not_to_a_saved_image(here, rng):
    image = noise(rng, 9, 9, 1, "uint16")
    steps, out = "depth --to u8 then save s.png then from input then copy", np.empty_like(image)
    assert_same(clvision.Pipeline.parse(steps)(image, out=out), image)


def test_the_budget_that_is_named_covers_a_step_across_frames(rng):
    frames, steps = (
        noise(rng, 600, 500).reshape(2, 300, 500, 1),
        clvision.Pipeline().dilate().project(),
    )
    with pytest.raises(clvision.ImageError, match="project needs the whole") as refusal:
        steps(frames, max_memory="60K")
    least = re.search(r"works is --max-memory (\w+)", str(refusal.value))[1]
    assert_same(steps(frames, max_memory=least), steps(frames))


def test_random_chains_give_the_same_pixels_under_the_least_budget(rng):
    steps = ["dilate --border wrap", "flip --axis both", "transpose", "fill-holes", "equalize"]
    steps += ["crop --region 100x110+3+7 then pad --by 9", "erode --roi 20x30+40+50", "trim"]
    steps += ["as a then erode --border wrap then absdiff --with a", "threshold --otsu"]
    image = noise(rng, 300, 130)
    for _ in range(40):
        line = " then ".join(rng.choice(steps, 4))
        chain, budget, result = clvision.Pipeline.parse(line), "1", None
        while result is None:
            try:
                result = chain(image, max_memory=budget)
            except clvision.ImageError as refusal:
                # Each phase after `trim` names its own.
                budget = re.search(r"works is --max-memory (\w+)", str(refusal))[1]
        assert np.array_equal(result, chain(image)), line
