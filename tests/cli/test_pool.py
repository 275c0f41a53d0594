"""Batches that are large enough for a process a core, on a CPU and as on a GPU."""

import contextlib
import json
import os
import resource
import signal
import sys
import textwrap
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from clvision.device.choice import choose
from clvision.device.sharing.owner import Owner
from clvision.io import machine
from clvision.run import children, forecast
from tests.support.command import files_under, load, process, save, started, wait_until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not os.path.isdir("/proc/self/task"), reason="it needs Linux"),
]
COUNT = 48
JOBS = "--jobs 2"


@pytest.fixture
def folder(here, rng):
    """Of mixed sizes, kinds and formats, with a damaged file among them."""
    os.mkdir("in")
    for number in range(COUNT):
        height, width = rng.integers(20, 90, 2)
        pixels = np.cumsum(rng.integers(0, 9, (height, width, 3)), 1).astype("uint8")
        image = Image.fromarray(pixels if number % 7 else pixels[..., 0])
        options = {"progressive": number % 11 == 0, "optimize": True, "subsampling": number % 3}
        image.save(f"in/{number}.{'jpg' if number % 5 else 'png'}", **options)
    data = Path("in/13.jpg").read_bytes()
    Path("in/13.jpg").write_bytes(data[:-150] + data[-2:])


def contents(folder):
    return {name: Path(folder, name).read_bytes() for name in files_under(folder)}


def stages(ran):
    return {line[:-20].strip() for line in ran.err.splitlines()}


def test_processes_give_what_one_thread_gives(folder, either_schedule, long_gpu_build):
    line = "resize --size 40x30 in -o {0} --report {0}.jsonl"
    alone = process(
        f"{line.format('alone')} --jobs 1 --device cpu", status=1, env={"CLVISION_SCHEDULE": None}
    )
    pooled = process(
        f"{line.format('pooled')} {JOBS} --profile", status=1, env={"CLVISION_GUARD": 1}
    )
    assert contents("pooled") == contents("alone") and len(contents("alone")) == COUNT - 1
    reports = (Path(f"{name}.jsonl").read_text().replace(name, "") for name in ("alone", "pooled"))
    assert next(reports) == next(reports)
    assert pooled.err.splitlines()[0] == alone.err.splitlines()[0]
    assert "start processes" in stages(pooled) and "Bounded by" in pooled.err
    assert "cannot share" not in pooled.err
    if os.environ["CLVISION_SCHEDULE"] == "gpu":
        assert "device: jpeg/encode_blocks.cl: encode_blocks" in stages(pooled)
    assert (
        f"0 done, {COUNT - 1} skipped"
        in process(f"{line.format('pooled')} {JOBS} --resume", status=1).err
    )


def test_rows_come_in_order(folder, either_schedule, long_gpu_build):
    alone = process("stats in --jobs 1 --device cpu", status=1, env={"CLVISION_SCHEDULE": None})
    assert process(f"stats in {JOBS}", status=1).out == alone.out


def test_a_short_batch_a_budget_and_a_pipe_start_no_process(folder):
    save("dark.png", np.zeros((8, 8), "uint8"))
    piped = "crop --region 8x8+0+0 then add --with - in -o out"
    for line in ("stats in/1.jpg in/2.jpg", "stats in --max-memory 64M", piped):
        ran = process(
            f"{line} {JOBS} --profile", Path("dark.png").read_bytes(), "1.jpg" not in line
        )
        assert "start processes" not in stages(ran)
    assert len(files_under("out")) == COUNT - 1


def test_a_process_that_has_used_the_device_starts_new_ones(cli, folder, new_processes):
    expected = cli("stats in --jobs 1", 1).out
    ran = cli(f"stats in {JOBS} --profile", 1)
    assert ran.out == expected and "start processes" in stages(ran)


def test_a_usage_error_in_a_process_ends_the_batch(folder):
    Path("k.cl").write_text("float sample(Here here) { return oops; }")
    assert "oops" in process(f"kernel k.cl in -o out {JOBS}", status=2).err


@pytest.fixture
def numbered(here):
    """Gives a check that a folder has their inverses."""
    for number in range(COUNT):
        save(f"in/{number}.npy", np.full((4, 4), number, "uint8"))

    def check(folder):
        found = [load(f"{folder}/{number}.npy") for number in range(COUNT)]
        assert all((pixels == 255 - number).all() for number, pixels in enumerate(found))

    return check


@pytest.fixture
def new_processes(monkeypatch):
    """For a batch in this process, as if it had used the device."""
    monkeypatch.setattr("clvision.device.forking.can_fork", lambda: False)
    monkeypatch.setattr("clvision.run.batch._MIN_FOR_A_NEW_PROCESS", 16)


@pytest.mark.parametrize(
    ("limit", "value"), [("RLIMIT_NOFILE", 18), ("RLIMIT_NOFILE", 76), ("RLIMIT_FSIZE", 1 << 24)]
)
def test_a_low_limit_only_slows_a_batch(numbered, either_schedule, limit, value):
    # NVIDIA's driver alone opens more files than the lowest limit allows.
    device = "--device cpu" if choose().info.type == "gpu" and value < 64 else ""
    process(f"invert in/0.npy compiled.npy {device}")

    def lower():
        resource.setrlimit(getattr(resource, limit), (value, value))

    process(f"invert in -o out --jobs 3 {device}", preexec_fn=lower)
    numbered("out")


def test_processes_leave_room_for_threads(monkeypatch):
    limits = {resource.RLIMIT_NOFILE: 1 << 20, resource.RLIMIT_NPROC: 100}
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (limits[kind],) * 2)
    assert 1 < children.most_allowed() < 100 // 4


def test_a_process_that_dies_in_mid_message_and_cannot_be_replaced(
    cli, numbered, new_processes, monkeypatch
):
    program = textwrap.dedent("""
        import multiprocessing.connection, os, sys
        parent = multiprocessing.connection.Connection(int(sys.argv[1]))
        setup, tasks = parent.recv_bytes(), parent.recv_bytes()
        os.write(parent.fileno(), (1000).to_bytes(4) + b"fewer than 1,000 bytes")
    """)
    programs = [sys.executable] * 2

    def command(module, function, *words):
        return [programs.pop() if programs else "./missing", "-c", program, str(words[2])]

    monkeypatch.setattr(children, "python_running", command)
    assert "could not be set up" in cli(f"invert in -o out {JOBS}").err
    numbered("out")


def out_of_memory(*_):
    raise MemoryError


def test_any_fault_in_a_shared_launch_leaves_results_right(
    cli, numbered, new_processes, monkeypatch
):
    monkeypatch.setenv("CLVISION_SCHEDULE", "gpu")
    monkeypatch.setattr(Owner, "run", out_of_memory)
    assert "go one by one" in cli(f"invert in -o out {JOBS}").err
    numbered("out")


def test_a_pipe_that_is_handed_back_is_not_waited_for_again(
    cli, numbered, new_processes, monkeypatch
):
    monkeypatch.setenv("CLVISION_SCHEDULE", "gpu")
    monkeypatch.setattr(Owner, "run", out_of_memory)
    os.mkfifo("pipe.npy")
    data = Path("in/0.npy").read_bytes()
    threading.Thread(target=Path("pipe.npy").write_bytes, args=(data,), daemon=True).start()
    assert "pipe.npy: it is a pipe" in cli(f"invert pipe.npy in -o out {JOBS}", 1).err
    numbered("out")


def test_a_lack_of_threads_is_no_fault_in_clvision(cli, numbered, monkeypatch):
    def refuse(*_):
        raise RuntimeError("can't start new thread")

    monkeypatch.setattr(ThreadPoolExecutor, "submit", refuse)
    assert "ulimit -u" in cli("invert in -o out --jobs 1", 1).err


def test_standard_input_by_its_name_is_read_by_the_command_itself(numbered):
    ran = process(f"stats in /dev/stdin {JOBS} --profile", Path("in/7.npy").read_bytes())
    assert b"/dev/stdin,0,0,7,7," in ran.out and "start processes" not in stages(ran)


def test_no_fault_in_the_forecast_stops_a_batch(cli, numbered, monkeypatch):
    monkeypatch.setattr(forecast, "open_image", None)
    cli("invert in -o out --jobs 1")
    numbered("out")


def children_of(pid):
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(status.read_text().rpartition(")")[2].split()[1]) == pid:
                found.append(int(status.parent.name))
    return found


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def holder_of(path, parent):
    for pid in children_of(parent):
        with contextlib.suppress(OSError):
            if any(os.readlink(each) == path for each in Path(f"/proc/{pid}/fd").iterdir()):
                return pid
    return None


@pytest.fixture
def stalled(here, request):
    """A batch, one of whose processes waits for a pipe; and a function that gives that process."""
    names = [f"{number}.npy" for number in range(COUNT)]
    for number, name in enumerate(names):
        save(name, np.full((4, 4), number, "uint8"))
    os.remove("21.npy")
    os.mkfifo("21.npy")
    with open("21.npy", "r+b", buffering=0):
        steps = getattr(request, "param", "invert")
        line = f"{steps} {' '.join(names)} -o out --report report {JOBS}"
        with started(line, start_new_session=True) as batch:

            def waiting():
                wait_until(lambda: holder_of(str(here / "21.npy"), batch.pid))
                return holder_of(str(here / "21.npy"), batch.pid)

            yield batch, waiting
            batch.kill()


def test_a_process_that_dies_fails_only_its_file(stalled):
    batch, waiting = stalled
    for _ in ("with its neighbours", "alone"):
        os.kill(pid := waiting(), signal.SIGKILL)
        wait_until(lambda: not is_alive(pid))
    assert b"21.npy: the process that had it died" in batch.communicate(timeout=60)[1]
    report = [json.loads(line)["status"] for line in Path("report").read_text().splitlines()]
    assert batch.returncode == 1 and report == ["ok"] * 21 + ["failed"] + ["ok"] * (COUNT - 22)
    assert all(load(f"out/{n}.npy")[0, 0] == 255 - n for n in range(COUNT) if n != 21)


def test_a_pipe_is_not_written_again_after_its_process_dies(here, numbered):
    save("in/21.npy", np.full((1024, 1024), 21, "uint8"))  # more than a pipe holds
    os.mkdir("out")
    os.mkfifo(pipe := str(here / "out/21.npy"))
    with started(f"invert in -o out {JOBS}", start_new_session=True) as batch:
        try:
            with open(pipe, "rb"):
                wait_until(lambda: holder_of(pipe, batch.pid))
                os.kill(holder_of(pipe, batch.pid), signal.SIGKILL)
            errors = batch.communicate(timeout=60)[1]
        finally:
            batch.kill()
    assert b"in/21.npy: its process died" in errors and batch.returncode == 1
    assert all(load(f"out/{n}.npy")[0, 0] == 255 - n for n in range(COUNT) if n != 21)


@pytest.mark.parametrize("stalled", ["stats then invert --table rows --no-clobber"], indirect=True)
def test_what_a_dead_process_wrote_is_not_taken_for_an_older_file(stalled):
    batch, waiting = stalled
    for _ in ("with its neighbours", "alone"):
        os.kill(pid := waiting(), signal.SIGKILL)
        wait_until(lambda: not is_alive(pid))
    assert f"{COUNT - 1} done, 1 failed".encode() in batch.communicate(timeout=60)[1]
    measured = [row.split(",")[0] for row in Path("rows").read_text().splitlines()[1:]]
    assert measured == [f"{number}.npy" for number in range(COUNT) if number != 21]


@pytest.mark.parametrize("ending", ["Ctrl-C", "kill -9"])
def test_no_process_is_left_behind(stalled, ending):
    batch, waiting = stalled
    waiting()
    processes = children_of(batch.pid)
    assert len(processes) == 2
    if ending == "Ctrl-C":
        os.killpg(batch.pid, signal.SIGINT)
        assert batch.communicate(timeout=60)[1] == b"clvision: interrupted\n"
        assert batch.returncode == 130
    else:
        batch.kill()
    wait_until(lambda: not any(map(is_alive, processes)), 10)
    assert all(name.endswith(".npy") for name in files_under("out"))


def test_in_place_once(here):
    for number in range(COUNT):
        save(f"p/{number}.npy", np.full((4, 4), number, "uint8"))
    for _ in range(2):
        process(f"add --value 1 p -o p --in-place --resume {JOBS}")
    assert [load(f"p/{number}.npy")[0, 0] for number in range(COUNT)] == list(range(1, COUNT + 1))


def test_a_first_run_compiles_side_by_side(here, many_builds):
    if machine.cores() < 2:
        pytest.skip("it needs two cores")
    save("in.npy", np.zeros((9, 9), "uint8"))
    line, helpers = "invert then dilate then median then box in.npy out.npy", set()
    settings = {"CLVISION_CACHE_DIR": here / "cache"}
    # A GPU is tested when it is first opened, with a program of its own.
    process("threshold --value 1 in.npy other.npy", env=settings)
    before = set(Path("cache/programs").glob("*"))
    with started(line, env=settings) as first:
        while first.poll() is None:
            for pid in children_of(first.pid):
                with contextlib.suppress(OSError):
                    if b"help_build" in Path(f"/proc/{pid}/cmdline").read_bytes():
                        helpers.add(pid)
    assert first.returncode == 0 and helpers and not any(map(is_alive, helpers))
    assert (load("out.npy") == 255).all()
    assert len(set(Path("cache/programs").glob("*")) - before) == 4
