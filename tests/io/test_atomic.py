"""A name shows the old file or all of the new one, with and without unnamed temporary files."""

import os
import resource
import stat
import subprocess
import sys

import numpy as np
import pytest

import clvision
from clvision.io.storage.atomic import AtomicFile
from tests.support.command import environment, files_under, load, save, wait_until
from tests.support.images import assert_same, noise

pytestmark = pytest.mark.usefixtures("either_way")
PIXELS = np.uint8([[1, 2]])


@pytest.fixture(params=["unnamed", "named"])
def either_way(request, monkeypatch, here):
    if request.param == "named":
        monkeypatch.setattr(AtomicFile, "_open_unnamed", lambda self: None)
    return request.param


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def test_the_input_is_replaced_through_a_link_and_keeps_its_permissions(cli):
    save("real.png", PIXELS)
    os.chmod("real.png", 0o604)
    os.symlink("real.png", "link.png")
    cli("invert real.png link.png")
    assert os.path.islink("link.png") and mode("real.png") == 0o604
    assert_same(load("real.png"), ~PIXELS)
    assert files_under(".") == ["link.png", "real.png"]


def test_a_new_file_follows_the_umask_and_gets_its_folders():
    before = os.umask(0o027)
    try:
        clvision.write("a/b/c.png", PIXELS)
    finally:
        os.umask(before)
    assert mode("a/b/c.png") == 0o640


def test_a_write_protected_file_stays(cli):
    save("a.png", PIXELS)
    os.chmod("a.png", 0o444)
    assert "write-protected" in cli("invert a.png a.png", 1).err
    assert "a.png/b.png: cannot be written" in cli("invert a.png a.png/b.png", 1).err
    assert_same(load("a.png"), PIXELS)


def test_a_full_disk_leaves_the_old_file_and_no_litter(here, rng):
    save("a.png", PIXELS)
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, before[1]))
    try:
        for name in ("a.png", "new/a.png"):
            with pytest.raises(clvision.FileError, match=name):
                clvision.write(name, noise(rng, 1500, 1500))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert os.listdir() == ["a.png"]
    assert_same(load("a.png"), PIXELS)


def test_what_a_kill_leaves_is_cleared_by_the_next_write(either_way):
    save("a.png", PIXELS)
    program = f"""
import os
from clvision.io.storage.atomic import AtomicFile
if {either_way == "named"}: del os.O_TMPFILE
target = AtomicFile("a.png")
target.file.write(bytes(1 << 20))
os.kill(os.getpid(), 9)"""
    assert subprocess.run([sys.executable, "-c", program], env=environment()).returncode == -9
    assert len(os.listdir()) == 1 + (either_way == "named")
    assert_same(load("a.png"), PIXELS)
    clvision.write("a.png", ~PIXELS)
    assert os.listdir() == ["a.png"]


def test_a_named_pipe_is_written_and_not_replaced():
    os.mkfifo("pipe.tif")
    with subprocess.Popen("cat pipe.tif > got.tif", shell=True):
        clvision.write("pipe.tif", PIXELS)
    assert stat.S_ISFIFO(os.stat("pipe.tif").st_mode)
    assert_same(load("got.tif"), PIXELS)


def test_a_large_file_that_is_replaced_is_let_go():
    clvision.write("a.tif", np.ones((2100, 2100), "uint8"))
    before = len(os.listdir("/dev/fd"))
    clvision.write("a.tif", PIXELS)
    assert_same(load("a.tif"), PIXELS)
    wait_until(lambda: len(os.listdir("/dev/fd")) <= before, seconds=5)
