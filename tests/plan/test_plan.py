"""Planning, with no device."""

import re

import numpy as np
import pytest

import clvision
from clvision.api.functions import make_step
from clvision.core.chain import Chain
from clvision.core.colour_spaces import adobe_rgb
from clvision.core.description import Colour, Grid, Tags
from clvision.core.image import BY_DTYPE, U8, Kind, Spec
from clvision.core.kinds import SequenceOp
from clvision.core.region import Rect
from clvision.core.sizes import parse_bytes
from clvision.plan import tile
from clvision.plan.graph import Role
from clvision.plan.memory import FREE_SCRATCH, Estimator
from clvision.plan.phases import Phase, phases_of
from clvision.plan.planner import Sources, plan, plan_for
from clvision.run.stages import label
from clvision.syntax.recipe import links_of_text
from tests.support.cases import calls
from tests.support.planning import ROOMY, TARGET, phase_of, planned, result_of, within

TALL = Spec(100, 1000, 1, U8)
LARGE = Spec(4000, 3000, 1, U8)


def is_one_phase(step):
    return not (issubclass(step, SequenceOp) or getattr(step, "sized_by_pixels", False))


def work(made):
    stages = (s for s in made.stages if s.role not in (Role.READ, Role.OUTPUT))
    return [label(made.graph, stage) for stage in stages]


def boxes_read(line, spec, box, reads_boxes=True):
    made = planned(line, spec)
    [result] = made.stages[-1].images
    launches = tile.work_for(made.graph, made.stages[:-1], [reads_boxes], {result: box})
    return sorted(each.box for each in launches[0].tiles) if launches[0].tiles else [spec.rect]


def test_neighbouring_pixel_steps_are_one_stage():
    made = planned("invert then not then dilate then invert", TALL)
    assert work(made) == ["invert + not", "dilate", "invert"]


def test_an_image_that_another_stage_reads_is_computed_once():
    made = planned("invert then as a then dilate then absdiff --with a", TALL)
    assert work(made) == ["invert", "dilate", "absdiff"]


def test_a_survey_still_fuses_with_the_steps_after_it():
    assert work(planned("threshold --otsu then not", TALL)) == ["threshold", "threshold + not"]


def test_a_drawing_takes_the_table_as_a_value():
    operations = planned("fast --draw", TALL).graph.operations
    [drawing] = (each for each in operations if each.role is Role.DRAW)
    assert [operations[number].role for number in drawing.data] == [Role.MEASURE]


def test_a_chain_is_cut_where_frames_meet_and_where_pixels_decide_the_size():
    chain = Chain(
        links_of_text("as a then invert then trim then not then project then from a then not")
    )
    phases = phases_of(chain)
    assert [phase.ending and phase.ending.op.name for phase in phases] == ["trim", "project", None]
    assert [phase.names for phase in phases] == [("a",), (), ()]


def test_halos_add_up_and_stop_at_the_edge():
    line = "dilate --radius 5 then invert then erode --size 1x7"
    assert boxes_read(line, TALL, Rect(0, 100, 100, 100)) == [Rect(0, 92, 100, 116)]
    assert boxes_read(line, TALL, Rect(0, 2, 100, 997)) == [TALL.rect]
    assert boxes_read(line, TALL, Rect(20, 100, 10, 10)) == [Rect(15, 92, 20, 26)]


def test_a_crop_reads_its_own_columns_if_the_file_gives_boxes():
    line, box = "box --size 5 then crop --region 256x3000+0+0", Rect(0, 0, 256, 3000)
    assert boxes_read(line, LARGE, box) == [Rect(0, 0, 258, 3000)]
    assert boxes_read(line, LARGE, box, reads_boxes=False) == [LARGE.rect]


def test_a_region_of_interest_computes_only_itself():
    made = planned("median --roi 30x20+500+600", LARGE)
    [median] = (x for x in made.passes[0].work if label(made.graph, x.stage) == "median")
    assert median.tiles == (tile.Tile(Rect(500, 600, 30, 20), (Rect(499, 599, 32, 22),)),)


def test_wrapped_borders_need_two_boxes_however_many_steps_wrap():
    line = " then ".join(["dilate --border wrap"] * 40)
    assert boxes_read(line, TALL, Rect(0, 0, 100, 10)) == [
        Rect(0, 0, 100, 50),
        Rect(0, 960, 100, 40),
    ]


def test_valid_region_shrinks_along_the_chain():
    line = "dilate --radius 2 --border undefined"
    assert result_of(line, TALL).valid == (2, 2, 96, 996)
    assert result_of(f"{line} then erode --border undefined", TALL).valid == (3, 3, 94, 994)
    with pytest.raises(clvision.ImageError, match="crop --valid"):
        planned(f"{line} then flip", TALL)


def test_bands_fit_the_largest_buffer_past_four_gigabytes():
    [only] = planned("dilate", Spec(100_000, 60_000, 1, U8), ROOMY._replace(buffer=1 << 31)).passes
    assert 0.9 * 2**31 < (only.band_height + 2) * 100_000 <= 2**31


def test_the_steps_around_a_global_one_are_still_tiled():
    wide = "depth --to f32 then gaussian --sigma 2"
    made = planned(
        f"{wide} then threshold --value 9 then skeletonize then {wide}", LARGE, within(90 << 20)
    )
    assert [each.stages[-1].role for each in made.passes] == [Role.GLOBAL, Role.OUTPUT]
    assert all(each.band_height < 3000 for each in made.passes)


@pytest.mark.parametrize("line", ["label", "gaussian --sigma 9", "box then equalize then canny"])
def test_a_refusal_names_the_least_budget_that_works(line):
    with pytest.raises(
        clvision.ImageError, match=r"(needs the whole 4000x3000|one band)"
    ) as caught:
        planned(line, LARGE, within(50_000))
    least = parse_bytes(re.search(r"works is --max-memory (\S+)", str(caught.value))[1])
    planned(line, LARGE, within(least))
    with pytest.raises(clvision.ImageError):
        planned(line, LARGE, within(least * 8 // 10))


def test_scratch_is_what_the_step_allocates(monkeypatch):
    from clvision.ops.tone.clahe import Clahe

    def greedy(self, run, dst, src):
        run.array("float32", 1000)  # freed at once
        return run.image(src.spec), run.array("int64", 500)

    monkeypatch.setattr(Clahe, "apply", greedy)
    made = planned("clahe", TALL)
    need = Estimator(made.graph, TARGET).need(made.passes[0].work)
    assert need.total == 3 * TALL.bytes + 4000 - FREE_SCRATCH


def test_one_plan_serves_a_folder_of_mixed_sizes(monkeypatch):
    phase = phase_of("resize --fit 256x256 then sharpen then normalize then flip")
    first = plan_for(phase, Sources((LARGE,), (True,)), TARGET, ROOMY)
    assert plan_for(phase, first.sources, TARGET, ROOMY) is first
    monkeypatch.setattr(Phase, "graph", None)
    other = Spec(900, 1800, 1, U8, grid=Grid(dpi=(900, 900)), tags=Tags(duration=40))
    second = plan_for(phase, Sources((other,), (True,)), TARGET, ROOMY)
    assert second.graph.operations is first.graph.operations
    assert second.graph.specs[-1] == other._replace(
        width=128, height=256, grid=Grid(dpi=(128, 128))
    )


@pytest.mark.parametrize("call", [c for c in calls() if is_one_phase(c.step)], ids=str)
def test_a_replayed_plan_is_the_plan_made_afresh(call, rng):
    def step_for(operands):
        return make_step(call.step, [*call.case.words, *range(operands)], dict(call.case.options))

    def outcome(planner, phase, sources):
        try:
            made = planner(phase, sources, TARGET, ROOMY)
        except clvision.ImageError as error:
            return str(error)
        steps = [
            (type(each.op), repr(each.op.given), each.images) for each in made.graph.operations
        ]
        return steps, made.graph.specs, made.passes

    phase = None
    for size in ((70, 131), (131, 70), (9, 35), (70, 131), (40, 40)):
        arrays = [
            a[0] if a.ndim == 4 else np.atleast_3d(a)
            for a in map(np.asarray, call.images(rng, *size))
        ]
        specs = tuple(Spec(*a.shape[1::-1], a.shape[2], BY_DTYPE[a.dtype.name]) for a in arrays)
        sources = Sources(specs, (True,) * len(specs))
        phase = phase or Phase([step_for(len(specs) - 1)], is_first=True)
        assert outcome(plan_for, phase, sources) == outcome(plan, phase, sources)


def test_a_volume_with_another_profile_gets_another_plan():
    phase = phases_of(Chain(links_of_text("color --to srgb"), volumes=True))[0]
    plain = Spec(8, 8, 3, U8).stacked(2)
    wide = plain._replace(colour=Colour(adobe_rgb()))
    for spec in (plain, wide):
        sources = Sources((spec,), (True,))
        kept, fresh = (work(planner(phase, sources, TARGET, ROOMY)) for planner in (plan_for, plan))
        assert kept == fresh
    assert work(plan(phase, Sources((plain,), (True,)), TARGET, ROOMY)) != fresh


def test_an_image_with_another_palette_gets_another_plan():
    phase, opaque = phase_of("flatten"), Spec(8, 8, 1, U8, kind=Kind.INDEXED, palette=b"\xff" * 4)
    plan_for(phase, Sources((opaque,), (True,)), TARGET, ROOMY)
    clear = Sources((opaque._replace(palette=bytes(4)),), (True,))
    with pytest.raises(clvision.ImageError, match="flatten"):
        plan_for(phase, clear, TARGET, ROOMY)
