"""With a real scheduler and real worker processes, on loopback."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support.command import environment, files_under, load, process, save, started, wait_until
from tests.support.images import assert_same, noise
from tests.support.ome_zarr import make_zarr, pixels_of, validated

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.slow


class Cluster:
    def __init__(self, folder, **settings):
        self.folder, self.processes = folder, []
        self.spawn(
            "scheduler --host 127.0.0.1 --port 0 --no-dashboard --dashboard-address 127.0.0.1:0 "
            f"--scheduler-file {folder}/s.json",
            **settings,
        )
        wait_until(
            lambda: (folder / "s.json").exists() and (folder / "s.json").read_text().endswith("}")
        )
        self.address = json.loads((folder / "s.json").read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def spawn(self, words, **env):
        quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
        command = [sys.executable, "-m", "dask", *words.split()]
        self.processes.append(
            subprocess.Popen(command, cwd=self.folder, env=environment(**env), **quiet)
        )
        return self.processes[-1]

    def worker(self, more="", **env):
        before = set(self.client.nthreads())
        words = f"worker {self.address} --host 127.0.0.1 --nthreads 1 --no-nanny --no-dashboard"
        child = self.spawn(f"{words} --dashboard-address 127.0.0.1:0 {more}", **env)
        wait_until(lambda: set(self.client.nthreads()) - before)
        return child

    def kill(self, worker):
        count = len(self.client.nthreads())
        worker.kill()
        wait_until(lambda: len(self.client.nthreads()) < count)


@pytest.fixture
def cluster(here, tmp_path_factory, request):
    running = Cluster(tmp_path_factory.mktemp("cluster"), **getattr(request, "param", {}))
    yield running
    running.client.close()
    for child in running.processes:
        child.kill()
        child.wait()


def test_a_batch_survives_a_worker_and_equals_a_local_run(cluster, cli, rng):
    for number in range(60):
        save(f"in/{number}.png", noise(rng, 200, 300))
    Path("in/bad.png").write_text("no image")
    first, _ = cluster.worker(), cluster.worker()
    steps = "dilate then histogram --draw in --report report.jsonl"
    with started(f"{steps} -o far --table far.csv --scheduler {cluster.address}") as child:
        wait_until(lambda: len(files_under("far")) >= 3)
        first.kill()
        assert b"bad.png" in child.communicate(timeout=100)[1] and child.returncode == 1
    far_report = Path("report.jsonl").read_text()
    assert cli(f"{steps} -o near", 1).out == Path("far.csv").read_bytes()
    assert files_under("far") == files_under("near") and far_report.count('"ok"') == 60
    for name in files_under("near"):
        assert_same(load(f"far/{name}"), load(f"near/{name}"))
    assert (
        "60 skipped"
        in process(f"{steps} -o far --resume --scheduler {cluster.address}", status=1).err
    )


def test_near_duplicates_are_grouped_across_workers(cluster, rng):
    pictures = [noise(rng, 40, 40) for _ in range(3)]
    for number in range(24):
        save(f"in/{number}.png", pictures[number % 3])
    cluster.worker(), cluster.worker()
    rows = process(f"text A then hash --within 4 in --scheduler {cluster.address}").rows
    assert [row["group"] for row in rows] == [f"in/{number % 3}.png" for number in range(24)]


def test_an_unfit_worker_is_named(cluster, here, rng):
    save("in/a.png", noise(rng, 5, 5))
    line = f"dilate in -o out --scheduler {cluster.address}"
    (here / "old.py").write_text("import clvision\nclvision.__version__ = '0.0.1'\n")
    worker = cluster.worker(f"--preload {here}/old.py")
    assert "has clvision 0.0.1" in process(line, status=1).err
    cluster.kill(worker)
    cluster.worker(CLVISION_DEVICE="none-such")
    assert "no device matches" in process(line, status=3).err
    # This name means another folder in each process.
    blind = f"dilate /proc/self/cwd/in -o out --scheduler {cluster.address}"
    assert "cannot see /proc/self/cwd/in/a.png" in process(blind, status=1).err
    assert files_under("out") == []


def test_a_scheduler_that_listens_and_never_answers(here, rng):
    save("in/a.png", noise(rng, 5, 5))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        assert "does not answer" in process(f"dilate in -o out --scheduler {address}", status=1).err
    assert not os.path.exists("out")


def test_in_place_a_lost_workers_files_are_not_done_twice(cluster):
    for number in range(256):
        save(f"p/{number}.npy", np.zeros((8, 8), "uint8"))
    first, _ = cluster.worker(), cluster.worker()
    with started(f"add --value 7 p -o p --in-place --scheduler {cluster.address}") as child:
        wait_until(lambda: len(list(Path("p/.clvision/claims").glob("*"))) >= 42)
        first.kill()
        assert b"256 done" in child.communicate(timeout=100)[1]
    assert {load(path)[0, 0] for path in Path("p").glob("*.npy")} == {7}


DEADLY = """
import os
from clvision.run.process import Processor

def dask_setup(worker):
    outcome = Processor.outcome
    Processor.outcome = lambda self, t: os._exit(1) if "/7." in t.label else outcome(self, t)
"""


@pytest.mark.parametrize(
    "cluster", [{"DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES": 0}], indirect=True
)
def test_a_file_that_kills_its_worker_fails_alone(cluster, here):
    for number in range(200):
        save(f"in/{number}.npy", np.zeros((8, 8), "uint8"))
    (here / "deadly.py").write_text(DEADLY)
    for _ in range(3):
        cluster.worker(f"--preload {here}/deadly.py")
    said = process(f"invert in -o out --scheduler {cluster.address}", status=1).err
    assert "in/7.npy: it failed on the cluster" in said and "199 done, 1 failed" in said


def test_no_code_is_sent_to_a_worker(cluster, cli, rng, monkeypatch):
    """Another version of Python would crash on it."""
    import cloudpickle

    def refusing(pickler, value):
        raise AssertionError(f"{value} would travel as code")

    save("in/a.png", noise(rng, 5, 5))
    cluster.worker()
    monkeypatch.setattr(cloudpickle.Pickler, "_dynamic_function_reduce", refusing)
    assert "1 done" in cli(f"dilate in -o out --scheduler {cluster.address}").err


def test_named_outputs_are_those_of_a_local_run_and_resume(cluster, cli, rng):
    for number in range(40):
        save(f"in/{number}.png", noise(rng, 9, 12 + number % 3))
    cluster.worker()
    line = "copy in --format png,jpg --name {stem}-{width}.{ext} --resume --report r.jsonl"
    process(f"{line} -o near")  # enough files for a pool of processes
    report = Path("r.jsonl").read_text()
    for summary, status in (("40 done", "ok"), ("40 skipped", "skipped")):
        assert summary in cli(f"{line} -o far --scheduler {cluster.address}").err
        expected = report.replace("near/", "far/").replace('"ok"', f'"{status}"')
        assert Path("r.jsonl").read_text() == expected
    assert len(files_under("far")) == 80
    for name in files_under("far"):
        assert Path("far", name).read_bytes() == Path("near", name).read_bytes()


def test_one_image_is_shared_by_chunks_and_survives_a_worker(cluster, cli, rng):
    data = rng.integers(0, 255, (8, 2100, 2100), "uint8")
    make_zarr("a.zarr", data, "zyx", "0.5", chunks=(1, 700, 700), compressors=None)
    first, _ = cluster.worker(), cluster.worker()
    far = f"--scheduler {cluster.address}"
    with started(f"dilate a.zarr far.zarr {far}") as child:
        wait_until(lambda: sum(".tmp/new/0/c/" in name for name in files_under(".")) >= 20)
        first.kill()
        assert not Path("far.zarr").exists()
        said = child.communicate(timeout=100)[1]
    assert child.returncode == 0 and b"one worker" not in said, said
    cli("dilate a.zarr near.zarr")
    assert validated("far.zarr", "0.5") == validated("near.zarr", "0.5")
    for level in range(4):
        assert_same(pixels_of("far.zarr", level), pixels_of("near.zarr", level))

    make_zarr("b.zarr", data[:2, :30, :40], "zyx", "0.4")
    assert "one worker takes all" in process(f"project --method max b.zarr top.zarr {far}").err
    assert_same(pixels_of("top.zarr"), data[:2, :30, :40].max(0))
    Path("b.zarr/0/0/0/0").write_text("rubbish")
    assert "chunk 0/0/0/0 is damaged" in process(f"dilate b.zarr bad.zarr {far}", status=1).err
    assert not [name for name in os.listdir() if "bad" in name or name.startswith(".")]


def test_workers_reach_object_storage(s3, cluster, cli, rng):
    pixels = save("a.png", noise(rng, 20, 600))
    cli("copy a.png s3://bucket/in/a.zarr")
    cluster.worker()
    far = f"--scheduler {cluster.address}"
    assert (
        "one worker" not in process(f"invert s3://bucket/in/a.zarr s3://bucket/in/b.zarr {far}").err
    )
    line = f"copy s3://bucket/in -o s3://bucket/out --format png --resume {far}"
    assert "2 done" in process(line).err and "2 skipped" in process(line).err
    cli("copy s3://bucket/out/b.png b.png")
    assert_same(load("b.png"), 255 - pixels)


def test_blocks_equal_the_whole_for_steps_that_move_or_join_pixels(cluster, cli, rng, monkeypatch):
    from clvision.run import cluster_chunks

    monkeypatch.setattr(cluster_chunks, "_BLOCK", 1)
    make_zarr("a.zarr", rng.integers(0, 255, (2, 3, 600, 700), "uint8"), "czyx", "0.5")
    cluster.worker()
    for steps in (
        "gaussian --sigma 2 then resize --scale 1.3 then flip --axis x",
        "expr 'v[0] - v[1]'",
        "slice --z 1:3 then channel --pick 1",
    ):
        said = cli(f"{steps} a.zarr far.zarr --scheduler {cluster.address}").err
        assert "one worker" not in said
        cli(f"{steps} a.zarr near.zarr")
        assert_same(pixels_of("far.zarr"), pixels_of("near.zarr"))
        assert validated("far.zarr", "0.5") == validated("near.zarr", "0.5")
