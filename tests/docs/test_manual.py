"""The manual's commands run, its links lead somewhere, and what is generated is up to date."""

import importlib
import re
import shutil
import subprocess
import sys

import pytest

from clvision.syntax.commands import options_of, step_command
from clvision.syntax.run_options import RUN
from tests.support.command import environment
from tests.support.images import ROOT, SAMPLES

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These have tests of their own.
ELSEWHERE = ("cookbook.md", "contributing.md", "own-operations.md")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def pages_with(language):
    found = [page for page in PAGES if page.name not in ELSEWHERE and blocks(page, language)]
    return pytest.mark.parametrize("page", found, ids=lambda page: page.name)


@pytest.fixture
def samples(here, monkeypatch):
    shutil.copytree(ROOT / "examples", here / "examples")
    monkeypatch.chdir(shutil.copytree(SAMPLES, here / "sample_images"))


@pages_with("sh")
@pytest.mark.usefixtures("samples")
@pytest.mark.slow
def test_commands(page):
    commands = blocks(page, "sh")
    if not shutil.which("ffmpeg"):
        commands = [block for block in commands if "ffmpeg" not in block]
    script = f'set -eo pipefail; clvision() {{ "{sys.executable}" -m clvision "$@"; }}\n'
    ran = subprocess.run(
        ["bash", "-c", script + "".join(commands)],
        env=environment(),
        capture_output=True,
        text=True,
        stdin=subprocess.DEVNULL,
    )
    assert ran.returncode == 0, ran.stderr


@pages_with("python")
@pytest.mark.usefixtures("samples")
def test_python(page):
    names = {}
    exec("".join(blocks(page, "python")), names)
    assert "clvision" in names


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", t.lower()).replace(" ", "-") for t in titles]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_options_in_prose_and_tables_are_their_steps(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    for code in re.findall(r"`([^`]+)`", prose):
        for piece in code.split(" then "):
            if command := step_command(piece.partition(" ")[0]):
                known = {*options_of(command), *options_of(RUN), "--help"}
                assert set(re.findall(r" (--[\w-]+)", piece)) <= known, code


def test_the_stub_and_the_reference_follow_the_declarations(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "scripts")
    for path, text in importlib.import_module("generate").texts().items():
        assert path.read_text(encoding="utf-8") == text, "run scripts/generate.py"


def test_the_contributing_page_adds_its_steps(here):
    """Three files and the generator make a command, a function and a passing test."""
    for package in ("clvision", "tests", "scripts", "docs", "examples", "sample_images"):
        shutil.copytree(ROOT / package, here / package)
    shutil.copy(ROOT / "pyproject.toml", here)
    text = (ROOT / "docs/contributing.md").read_text()
    files = re.findall(r"^`([\w/.]+)`:\n\n```\w+\n(.*?)^```", text, re.M | re.S)
    assert len(files) == 6
    for path, content in files:
        (here / path).write_text(content)
    for words in (
        ["scripts/generate.py"],
        ["-m", "pytest", "-q", files[2][0], files[5][0]],
        ["-m", "clvision", "posterize", "then", "ripple", SAMPLES / "scene.png", "o.png"],
    ):
        settings = environment() | {"PYTHONPATH": str(here)}
        ran = subprocess.run([sys.executable, *words], env=settings, capture_output=True, text=True)
        assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "ripple" in (here / "docs/steps-filters.md").read_text()
