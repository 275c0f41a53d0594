import shutil
import subprocess
import sys

import pytest

from tests.support.command import environment, process


def offered(line):
    words = line.split(" ")
    settings = {
        "COMP_WORDS": line,
        "COMP_CWORD": len(words) - 1,
        "_CLVISION_COMPLETE": "bash_complete",
    }
    return process("", env=settings).out.decode().split()


@pytest.mark.parametrize(
    ("line", "want"),
    [
        ("clvision gray then dil", ["plain,dilate"]),
        ("clvision gray then dilate --rad", ["plain,--radius"]),
        ("clvision gray then dilate --shape di", ["plain,diamond", "plain,disk"]),
        ("clvision as edges then from ed", ["plain,edges"]),
        ("clvision gray th", ["plain,then"]),
        ("clvision gray ph", ["file,ph"]),
        ("clvision worker sto", ["plain,stop"]),
    ],
)
def test_what_comes_next(here, line, want):
    assert offered(line) == want


DRIVERS = {
    "bash": 'eval "$(clvision completion bash)"; COMP_WORDS=(clvision gray then dil); COMP_CWORD=3;'
    '_clvision_completion clvision; echo "${COMPREPLY[@]}"',
    "fish": "clvision completion fish | source; complete -C 'clvision gray then dil'",
    "zsh": 'compdef() { :; }; _describe() { print -l ${(P)3}; }; eval "$(clvision completion zsh)";'
    "words=(clvision gray then dil); CURRENT=4; _clvision_completion; true",
}


@pytest.mark.parametrize("shell", DRIVERS)
def test_in_the_real_shell(here, shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    (here / "clvision").write_text(f'#!/bin/sh\nexec "{sys.executable}" -m clvision "$@"\n')
    (here / "clvision").chmod(0o755)
    settings = environment()
    settings["PATH"] = f"{here}:{settings['PATH']}"
    ran = subprocess.run(
        [shell, "-c", DRIVERS[shell]], env=settings, capture_output=True, text=True
    )
    assert ran.stdout.startswith("dilate"), ran.stderr
