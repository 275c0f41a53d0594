"""`--in-place` applies a job to each file at most once."""

import os
import random
import shutil
import signal
import subprocess
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from clvision.io.storage import identity
from clvision.run import claims, process
from tests.support.command import COMMAND, environment, load, save, started, wait_until

LINE = "add --value 7 p -o p --in-place"
KERNEL = "float sample(Here here) { return at(here, 0, 0) + 7; }\n"


def zeros(count, folder="p"):
    for number in range(count):
        save(f"{folder}/{number}.npy", np.zeros((8, 8), "uint8"))


def values(folder="p"):
    return Counter(int(load(path)[0, 0]) for path in Path(folder).rglob("*.npy"))


def claim_count():
    return len(list(Path("p/.clvision/claims").glob("*")))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_runs_that_are_killed_overlap_and_resume_at_random(cli, seed):
    chance, count = random.Random(seed), 400
    zeros(count)
    cli("add --value 7 p/0.npy warm.npy")
    running = []
    while (claimed := claim_count()) < count:
        while len(running) < 2:
            options = chance.choice(["", "--jobs 1", "--jobs 3", "--shard 0/2", "--shard 1/2"])
            running.append(started(f"{LINE} --resume {options}", stderr=subprocess.DEVNULL))
        goal = claimed + chance.randint(10, 90)
        wait_until(lambda g=goal: claim_count() >= g or any(c.poll() is not None for c in running))
        victim = running.pop(chance.randrange(len(running)))
        if chance.random() < 0.4:  # it falls behind the other, and then goes on
            victim.send_signal(signal.SIGSTOP)
            time.sleep(chance.uniform(0, 0.2))
            victim.send_signal(signal.SIGCONT)
            time.sleep(chance.uniform(0, 0.05))
        victim.send_signal(chance.choice([signal.SIGKILL, signal.SIGKILL, signal.SIGINT]))
        victim.communicate()
        assert values().keys() <= {0, 7}
    for child in running:
        child.communicate()
        assert child.returncode == 0
    cli(f"{LINE} --resume")
    assert values() == {7: count}


@pytest.mark.parametrize("options", ["", "--resume"])
@pytest.mark.parametrize("moment", ["_open_original", "_write_outputs", "_commit"])
@pytest.mark.slow
def test_another_run_does_everything_at_each_moment_of_this_one(cli, monkeypatch, moment, options):
    zeros(2)
    method = getattr(process.Attempt, moment)

    def overtaken(*arguments):
        monkeypatch.setattr(process.Attempt, moment, method)
        with started(f"{LINE} {options}") as other:
            assert other.wait() == 0
        return method(*arguments)

    monkeypatch.setattr(process.Attempt, moment, overtaken)
    cli(f"{LINE} --jobs 1 {options}")
    assert values() == {7: 2}


def test_an_interrupted_run_is_finished_and_a_finished_one_repeated(cli, monkeypatch):
    zeros(4)
    with monkeypatch.context() as killed:
        killed.setattr(claims, "mark_finished", lambda run, tasks: None)
        cli(f"{LINE} --shard 0/2")
    assert "interrupted or still going" in cli(LINE).err
    assert values() == {7: 4}
    assert "applied again" in cli(LINE).err
    assert values() == {14: 4}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("kernel k.cl p -o p", "kernel ./k.cl p -o p"),
        ("kernel k.cl p -o p", "kernel copy/k.cl ./p/ -o p/../p"),
        ("add --value 7 p -o p", "add --value 7.0 --overflow saturate p -o p"),
        ("expr v+7 p -o p", "expr 'v + 7' p -o p"),
        ("add --value 7 p -o p", "add --value 7 p/inner -o p/inner"),
        ("save a then add --value 7 p -o p", "save b then add --value 7 p -o p"),
    ],
)
def test_another_spelling_is_the_same_job(cli, here, first, second):
    zeros(2, "p/inner")
    (here / "copy").mkdir()
    for name in ("k.cl", "copy/k.cl"):
        (here / name).write_text(KERNEL)
    cli(f"{first} --in-place --resume")
    assert "0 done, 2 skipped" in cli(f"{second} --in-place --resume").err
    assert values() == {7: 2}


def test_new_and_restored_files_and_other_steps_are_done(cli):
    zeros(2)
    cli(f"{LINE} --resume")
    zeros(1)
    save("p/new.npy", np.full((8, 8), 7, "uint8"))
    assert "2 done, 1 skipped" in cli(f"{LINE} --resume").err
    cli("add --value 1 p -o p --in-place --resume")
    assert values() == {8: 2, 15: 1}


@pytest.mark.parametrize("spelling", ["k.cl", "./k.cl"])
def test_a_folder_that_version_1_left_half_done(cli, here, spelling):
    shutil.copytree(
        Path(__file__).parents[1] / "stable/version-1-in-place", here, dirs_exist_ok=True
    )
    assert values() == {0: 1, 7: 1}
    assert "1 done, 1 skipped" in cli(f"kernel {spelling} p -o p --in-place --resume").err
    assert values() == {7: 2}


def test_a_bind_mount_is_the_same_folder(here):
    zeros(1)
    os.mkdir("q")
    mount = ["unshare", "-rm", "sh", "-c", 'mount --bind p q && exec "$@"', "-"]
    if (
        not shutil.which("unshare")
        or subprocess.run([*mount, "true"], capture_output=True).returncode
    ):
        pytest.skip("this user cannot make a bind mount")
    line = [*COMMAND, "invert", "p", "-o", "q"]
    ran = subprocess.run([*mount, *line], env=environment(), capture_output=True, text=True)
    assert ran.returncode == 2 and "would replace an input" in ran.stderr
    assert values() == {0: 1}


def test_names_that_differ_in_case_clash_only_where_the_disk_ignores_it(cli, monkeypatch):
    zeros(1)
    for name in ("a/x.npy", "b/X.npy"):
        save(name, np.zeros((2, 2), "uint8"))
    if not os.path.exists("P"):
        assert "2 done" in cli("invert a/x.npy b/X.npy -o out").err
        cli("invert p -o P")
        monkeypatch.setattr(identity, "are_one_name", lambda folder, name, other: True)
    assert "both be written" in cli("invert a/x.npy b/X.npy -o new", 2).err
    assert "would replace an input" in cli("invert p -o P", 2).err
    assert "the same file" in cli("save O.npy then invert p/0.npy o.npy", 2).err


def test_no_input_is_open_when_it_is_replaced(cli, here, monkeypatch):
    """Windows refuses that."""
    if not os.path.isdir("/proc/self/fd"):
        pytest.skip("this system does not list open files")
    replace, replaced = os.replace, []

    def checking(source, target):
        assert target not in [os.path.realpath(path) for path in Path("/proc/self/fd").iterdir()]
        if Path(target).is_relative_to(here):  # a first run also stores programs
            replaced.append(os.path.basename(target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", checking)
    zeros(2)
    cli(LINE)
    cli("invert p/0.npy p/0.npy")
    cli("project --method max --sequence p/0.npy p/1.npy -o p/1.npy --in-place")
    assert Counter(replaced) == {"0.npy": 2, "1.npy": 2}


def test_a_link_to_an_input_is_seen_among_many_files(cli):
    zeros(300)
    os.mkdir("out")
    os.symlink("../p/0.npy", "out/299.npy")
    assert "would replace" in cli("invert p -o out", 2).err
