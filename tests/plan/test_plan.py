"""Planning, with no device."""

import pytest

import clvision
from clvision import ops
from clvision.core.frame import Frame, Metadata
from clvision.core.image import U8, Spec
from clvision.plan import fuse, memory, tile
from clvision.plan.infer import Graph


def source(width=100, height=1000):
    return Graph().source(Frame(Spec(width, height, 1, U8), Metadata(), rows=None))


def op(name, **options):
    return ops.find(name)(**options)


def test_neighbouring_pixel_steps_are_one_stage():
    node = source().then(op("invert")).then(op("not")).then(op("dilate")).then(op("invert"))
    assert [stage.label() for stage in fuse.stages([node])] == ["invert + not", "dilate", "invert"]


def test_an_image_that_another_stage_reads_is_computed_once():
    shared = source().then(op("invert"))
    node = shared.then(op("dilate")).then(op("absdiff"), shared)
    assert [stage.label() for stage in fuse.stages([node])] == ["invert", "dilate", "absdiff"]


def test_halos_add_up_and_stop_at_the_edge():
    first = source()
    node = first.then(op("dilate", radius=5)).then(op("invert")).then(op("erode", size=(1, 7)))
    assert tile.rows_needed(fuse.stages([node]), {node: (100, 200)})[first] == (92, 208)
    assert tile.rows_needed(fuse.stages([node]), {node: (2, 999)})[first] == (0, 1000)


def test_valid_region_shrinks_along_the_chain():
    node = source().then(op("dilate", radius=2, border="undefined"))
    assert node.spec.valid == (2, 2, 96, 996)
    assert node.then(op("erode", border="undefined")).spec.valid == (3, 3, 94, 994)
    with pytest.raises(clvision.ImageError, match="crop --valid"):
        node.then(op("flip", axis="x"))


def test_bands_fit_the_largest_buffer_past_four_gigabytes():
    node = source(100_000, 60_000).then(op("dilate"))
    limits = memory.Limits(1 << 40, 1 << 31, 1 << 40, "")
    height = memory.band_height(memory.Work(fuse.stages([node]), [node]), limits)
    assert 0.9 * 2**31 < (height + 2) * 100_000 <= 2**31


def test_a_step_that_needs_the_whole_image_says_so_with_the_sizes():
    node = source().then(op("label"))
    limits = memory.Limits(50_000, 1 << 30, 1 << 30, "--max-memory allows")
    with pytest.raises(
        clvision.ImageError, match=r"label needs the whole 100x1000.*--max-memory \d"
    ):
        memory.band_height(memory.Work(fuse.stages([node]), [node]), limits)
