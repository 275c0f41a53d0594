import os
import re
import select
import shutil
import signal
import socket
import stat
import tempfile
from pathlib import Path

import numpy as np
import pytest

import clvision
from clvision.cli import client
from clvision.device.choice import choose
from tests.support.command import files_under, load, process, save, started, wait_until
from tests.support.images import assert_same, noise

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not client.is_supported(), reason="no Unix sockets here"),
]
FRAME = b"P5\n2 1\n255\n\0\1"


@pytest.fixture
def env(here):
    folder = tempfile.mkdtemp()  # a socket's path must be short
    settings = {"XDG_RUNTIME_DIR": folder, "CLVISION_WORKER": None}
    yield settings
    process("worker stop", env=settings)
    shutil.rmtree(folder)


def start(env, idle=100):
    return int(re.search(rb"pid (\d+)", process(f"worker start --idle {idle}", env=env).out)[1])


def served(line, env, **options):
    ran = process(line, env=env | {"PYTHONPROFILEIMPORTTIME": 1}, **options)
    return "numpy" not in ran.err and "click" not in ran.err


def socket_of(env):
    return Path(env["XDG_RUNTIME_DIR"], f"clvision-worker-{os.getuid()}", "socket")


def mid_call(env):
    child = started("invert --format pgm then save side.tif then copy - -", env)
    child.stdin.write(FRAME)
    child.stdin.flush()
    assert child.stdout.read(len(FRAME)) == FRAME[:-2] + b"\xff\xfe"
    return child


def test_a_command_behaves_the_same_through_it(env, here, rng):
    image = save("sub/in.png", noise(rng, 9, 12))
    assert not served("dilate sub/in.png cold.png", env) and not socket_of(env).exists()
    start(env)
    assert stat.S_IMODE(socket_of(env).parent.stat().st_mode) == 0o700
    assert served("dilate in.png out.png", env, cwd="sub", umask=0o027)
    assert_same(load("sub/out.png"), clvision.dilate(image))
    assert stat.S_IMODE(os.stat("sub/out.png").st_mode) == 0o640
    for line, status in (
        ("stats -", 0),
        ("dilate no.png o.png", 1),
        ("dilte", 2),
        ("invert - -", 0),
    ):
        cold = process(line, FRAME, status, env | {"CLVISION_WORKER": "off"})
        assert process(line, FRAME, status, env) == cold
    process("stats -", FRAME, 3, env | {"CLVISION_DEVICE": "none-such"})
    assert not served("stats sub/in.png", env | {"POCL_MAX_PTHREAD_COUNT": 1}), "other settings"


def test_callers_at_once_an_interruption_and_a_death(env):
    pid = start(env)
    with mid_call(env) as first, mid_call(env) as second:
        first.send_signal(signal.SIGINT)
        assert first.wait(20) == 130 and b"interrupted" in first.stderr.read()
        assert served("stats -", env, stdin=FRAME)
        os.kill(pid, signal.SIGKILL)
        assert second.wait(20) == 1 and b"worker died" in second.stderr.read()
    assert files_under(".") == []
    assert socket_of(env).exists() and not served("stats -", env, stdin=FRAME)


def test_auto_starts_it_and_it_survives_nonsense(env):
    assert not served("stats -", env | {"CLVISION_WORKER": "auto"}, stdin=FRAME)
    wait_until(socket_of(env).exists)
    with socket.socket(socket.AF_UNIX) as stranger:
        stranger.connect(str(socket_of(env)))
        stranger.sendall(b"\0\0\0\3run")
        assert stranger.recv(100)
    assert served("stats -", env, stdin=FRAME)
    socket_of(env).parent.chmod(0o755)
    assert not served("stats -", env, stdin=FRAME), "a folder that others can enter"
    socket_of(env).parent.chmod(0o700)


def test_it_ends_when_idle(env):
    start(env, idle=1)
    wait_until(lambda: not socket_of(env).exists())
    process("worker status", status=1, env=env)


def children_of(pid):
    return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()


def test_a_suspended_worker_is_given_none_of_the_callers_files(env, monkeypatch):
    supervisor = start(env)
    monkeypatch.setenv("XDG_RUNTIME_DIR", env["XDG_RUNTIME_DIR"])
    reading, writing = os.pipe()
    own = os.dup(1)
    os.kill(supervisor, signal.SIGSTOP)
    try:
        connection = client.connect()
        connection.settimeout(0.1)
        os.dup2(writing, 1)
        assert client._call(connection, ["stats", "in.png"]) is None
        os.dup2(own, 1)
        os.close(writing)
        assert select.select([reading], [], [], 5)[0], "the pipe is still open"
    finally:
        os.dup2(own, 1)
        os.kill(supervisor, signal.SIGCONT)


def test_a_large_jobs_memory_is_given_back(env):
    if choose().info.type != "cpu":
        pytest.skip("a GPU's driver holds more by itself")
    save("in.npy", np.zeros((12000, 16000), "uint8"))
    supervisor = start(env)
    assert served("dilate then erode in.npy out.npy", env)

    def resident(pid):
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")

    wait_until(lambda: max(map(resident, children_of(supervisor))) < 300 << 20, 10)
