import json
import os
import platform
import subprocess
import sys

import numpy as np
import pytest

import clvision
from clvision.core.image import U16, Spec
from clvision.core.region import Rect
from clvision.device import cache, choice, discovery
from clvision.device.context import Context
from clvision.device.queue import Queue
from clvision.io import machine
from clvision.run.engine import limits_for
from clvision.run.self_test import try_steps
from tests.support.command import environment, load, process, save, started
from tests.support.images import assert_same, noise

has_embedded = pytest.mark.skipif(
    not any(found.info.embedded for found in discovery.devices()),
    reason=f"the embedded runtime is not installed on {platform.machine()}",
)


@pytest.fixture
def image(here, rng):
    return save("in.png", noise(rng, 9, 40))


def test_auto_prefers_a_gpu_then_the_systems_runtime(cli, monkeypatch):
    monkeypatch.delenv("CLVISION_DEVICE", raising=False)
    listed = [json.loads(line) for line in cli("devices --json").out.splitlines()]
    order = [(device["type"] != "gpu", device["embedded"]) for device in listed]
    assert order == sorted(order) and listed[0]["default"]


def test_the_option_comes_before_either_variable(monkeypatch):
    last = discovery.devices()[-1]
    monkeypatch.delenv("CLVISION_DEVICE", raising=False)
    monkeypatch.setenv("PYOPENCL_CTX", ":".join(map(str, last.address)))
    assert choice.choose().info == last.info
    monkeypatch.setenv("CLVISION_DEVICE", "none-such")
    with pytest.raises(clvision.NoDeviceError, match="none-such"):
        choice.choose()
    assert choice.choose("0").info.number == 0


def test_rusticl_refuses_the_cpu_schedule():
    found = discovery.devices()[0]
    with pytest.raises(clvision.UsageError, match="CLVISION_SCHEDULE"):
        Context(found._replace(info=found.info._replace(platform="rusticl")), "cpu")


def test_all_counts_a_cpu_once():
    assert [context.info.type for context in choice.choose_for_batch("all")].count("cpu") == 1


@has_embedded
def test_without_a_linker_it_says_what_to_install(here, image):
    bare = {"PATH": here, "CLVISION_DEVICE": "embedded"}
    ran = process("dilate in.png out.png", status=3, env=bare)
    assert "linker" in ran.err and "install gcc" in ran.err and not os.path.exists("out.png")


@pytest.mark.slow
def test_eight_first_runs_at_once_and_a_damaged_cache(here, image):
    own = {"CLVISION_CACHE_DIR": here / "größe cache"}
    children = [started(f"dilate in.png {n}.png", own) for n in range(8)]
    for number, child in enumerate(children):
        assert child.communicate()[1] == b"" and child.returncode == 0
        assert_same(load(f"{number}.png"), clvision.dilate(image))
    programs = sorted((here / "größe cache/programs").iterdir())
    save("wide.png", np.zeros((70, 333), "uint8"))
    process("dilate --border wrap wide.png out.png", env=own)
    assert sorted(programs[0].parent.iterdir()) == programs, "sizes and borders are no builds"
    assert f"{len(programs)} programs".encode() in process("cache", env=own).out
    for program in programs:
        program.write_bytes(program.read_bytes()[:999])
    process("dilate in.png again.png", env=own)
    assert_same(load("again.png"), clvision.dilate(image))
    process("cache clear", env=own)
    assert b" 0 programs" in process("cache", env=own).out


def test_the_cache_is_counted_while_files_vanish(here, monkeypatch):
    (here / "programs").mkdir()
    for name in ("kept", "gone"):
        (here / "programs" / name).write_bytes(b"12345")
    stat = os.stat

    def racing(path, **options):
        if str(path).endswith("gone"):
            os.unlink(path)
        return stat(path, **options)

    monkeypatch.setattr(cache, "folder", lambda: here)
    monkeypatch.setattr(os, "stat", racing)
    assert cache.usage() == (1, 5)


def test_a_home_that_cannot_be_written(here, image):
    homeless = {
        "HOME": here / "in.png",
        "XDG_CACHE_HOME": None,
        "CLVISION_CACHE_DIR": None,
        "TMPDIR": here,
    }
    process("invert in.png out.png", env=homeless)
    assert_same(load("out.png"), ~image)


@pytest.mark.slow
def test_doctor_tries_every_device():
    assert process("doctor").out.count(b"built and ran a kernel") == len(discovery.devices())


@pytest.mark.usefixtures("either_schedule")
def test_views_of_four_axes(rng):
    queue, spec = Queue(choice.choose()), Spec(20, 6, 3, U16)
    frames = [noise(rng, 6, 20, 3, "uint16") for _ in range(2)]
    stack = queue.image(spec, frames=2)
    for number, frame in enumerate(frames):
        queue.copy(stack.frame(number), queue.upload_image(frame, spec))
    green = queue.pack(stack.crop(Rect(3, 1, 9, 4)).channel(1))
    for number, frame in enumerate(frames):
        assert_same(queue.read_image(green.frame(number)), frame[1:5, 3:12, 1:2])


def test_offsets_past_four_gigabytes():
    context = choice.choose()
    if not context.shares_memory or context.info.largest_buffer < 1 << 33:
        pytest.skip("this device cannot address 8 GB of the host's untouched memory")
    rows = np.zeros(5 << 30, "uint8").reshape(5, -1)[:, :40]
    rows[:] = np.arange(200).reshape(5, 40)
    assert_same(clvision.erode(rows), clvision.erode(rows.copy()))
    assert clvision.invert(rows[::-1])[0, 0] == 255 - 160


@pytest.mark.slow
def test_damaged_files_in_pocls_own_cache_are_unpacked_again(here, image):
    if choice.choose().info.platform != "Portable Computing Language":
        pytest.skip("only PoCL keeps such files")
    own = {"CLVISION_CACHE_DIR": here / "cache"}
    process("invert in.png out.png", env=own)
    for damage in (lambda data: data[: len(data) // 2], lambda data: bytes(len(data))):
        unpacked = [*here.glob("cache/pocl/**/*.so"), *here.glob("cache/pocl/**/*.bc")]
        assert unpacked
        for path in unpacked:
            path.write_bytes(damage(path.read_bytes()))
        os.unlink("out.png")
        process("invert in.png out.png", env=own)
        assert_same(load("out.png"), ~image)


@pytest.mark.slow
def test_a_failed_build_falls_back_to_the_portable_form(here, monkeypatch):
    """With every tuned build spoilt, the steps that `doctor` tries are still right."""
    text_of = Context.program_text

    def spoilt(self, source, defines, portable=False):
        return text_of(self, source, defines, portable) + "\nno such built-in;" * (not portable)

    monkeypatch.setattr(Context, "program_text", spoilt)
    monkeypatch.setattr(cache, "folder", lambda: here)
    [notice] = try_steps(Context(discovery.devices()[choice.choose().info.number]))
    assert "the portable one runs" in notice


FORKING = """
import multiprocessing, numpy, clvision

def negative(value):
    return int(clvision.invert(numpy.full((3, 3), value, "uint8"))[0, 0])

for when in ("before", "after"):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        try:
            print(when, pool.map_async(negative, [5]).get(60))
        except clvision.DeviceError as error:
            print(when, error)
    negative(0)
"""


def test_a_forked_child_works_before_the_first_call_and_raises_after_it():
    ran = subprocess.run(
        [sys.executable, "-c", FORKING], env=environment(), capture_output=True, text=True
    )
    assert ran.stdout.startswith("before [250]\nafter this process was forked"), ran.stderr


@pytest.mark.parametrize(
    ("line", "limits"),
    [
        ("0::/slurm/job_7/step_0", {"slurm/job_7/memory.max": 900, "slurm/memory.max": "max"}),
        ("4:cpu,memory:/job_7", {"memory/job_7/memory.limit_in_bytes": 900}),
        ("0::/not/mounted/here", {"memory.max": 900}),
    ],
)
def test_the_memory_limit_of_an_outer_control_group_counts(here, line, limits):
    files = {f"sys/fs/cgroup/{name}": value for name, value in limits.items()}
    for name, value in (files | {"proc/self/cgroup": f"3:pids:/other\n{line}"}).items():
        (here / name).parent.mkdir(parents=True, exist_ok=True)
        (here / name).write_text(f"{value}\n")
    assert min(machine.cgroup_limits(here)) == 900


def test_a_cpu_is_planned_for_within_the_limit_of_its_control_group(monkeypatch):
    monkeypatch.setattr(machine, "memory", lambda: 400 << 20)
    limits = limits_for(choice.choose("cpu").info, None)
    assert max(limits.total, limits.tiling_threshold) <= 300 << 20


def test_auto_opens_a_gpu_only_for_work_that_repays_it(cli, monkeypatch):
    cpu = next(found for found in discovery.devices() if found.info.type == "cpu")
    gpu = cpu._replace(info=cpu.info._replace(number=99, type="gpu", name="Pretend GPU"))
    monkeypatch.delenv("CLVISION_DEVICE", raising=False)
    monkeypatch.setattr(discovery, "devices", lambda: [gpu, cpu])
    monkeypatch.setattr(choice, "_open_working", choice.open_context)
    monkeypatch.setattr(machine, "cores", lambda: 2)
    save("in/0.jpg", np.zeros((2000, 3000, 3), "uint8"))
    for number in range(1, 100):
        os.link("in/0.jpg", f"in/{number}.jpg")

    def verdict(line):
        monkeypatch.setattr(choice, "_chosen", {})
        return cli(f"{line} --explain").out.decode().splitlines()[-1]

    assert f"{cpu.info.name}, as the CPU needs about" in verdict("dilate in/0.jpg out.jpg")
    assert "Pretend GPU, as the CPU needs about" in verdict("median --size 51 in/0.jpg out.jpg")
    assert "Pretend GPU, as the CPU needs about" in verdict("dilate in -o out")
    assert "Pretend GPU, as asked" in verdict("dilate in/0.jpg out.jpg --device gpu")
