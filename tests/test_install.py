"""Switcher as it is shipped: built into a wheel, and installed away from the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests import world as worlds
from tests.test_popup import opened
from tests.wezterm.harness import WezTerm
from tests.world import ENTER, until

ROOT = Path(__file__).parents[1]


def python(*arguments, cwd=None):
    subprocess.run([sys.executable, "-m", *arguments], cwd=cwd, check=True)


@pytest.fixture
def install(world, monkeypatch):
    """By way of a source archive. The libraries are borrowed from this Python, so it needs no network."""
    dist = world.home / "dist"
    python("hatchling", "build", "-t", "sdist", "-d", dist, cwd=ROOT)
    pip = ["pip", "--quiet", "--disable-pip-version-check"]
    python(*pip, "wheel", "--no-deps", "--no-index", "--no-build-isolation", *dist.glob("*.tar.gz"), cwd=dist)

    def install(name):
        venv.create(folder := world.home / name, symlinks=True)
        python(
            *pip, "--python", folder / "bin/python", "install", "--no-deps", "--no-index", *dist.glob("*.whl")
        )
        (packages,) = folder.glob("lib/*/site-packages")
        (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
        monkeypatch.setattr(worlds, "SWITCHER", str(folder / "bin/switcher"))
        return folder

    return install


def test_a_wheel_is_set_up_replaced_and_removed(world, tmux, install):
    session = world.session("Task")
    originals = {world.home / ".tmux.conf": "set -g mouse on\n", world.config / "settings.json": '{ "a": 1 }'}
    for path, text in originals.items():
        path.write_text(text)

    def set_up():
        for words in ["tmux"], ["claude", "--hooks"]:
            assert tmux.run("setup", *words).returncode == 0
        (world.home / ".wezterm.lua").write_text(lines := world.run("setup", "wezterm", "--print").stdout)
        assert (done := tmux.run("doctor")).returncode == 0, done.stdout
        assert "another installation" not in done.stdout
        return lines

    first = install("first café #1")
    stale_lines = set_up()
    install("my tools")
    assert tmux.run("doctor").stdout.count("uses another installation, ~/first café #1/") == 5
    world.delete(first)
    done = tmux.run("doctor")
    problems = [line for line in done.stdout.splitlines() if line.startswith("problem")]
    assert (done.returncode, len(problems)) == (1, 5)
    assert all("~/first café #1/" in line and "which has gone" in line for line in problems)
    assert all("`switcher setup " in line for line in problems)
    WezTerm(world, "stand-in", stale_lines).close()  # The rest of its configuration still loads.
    shutil.rmtree(world.home / "seen")

    wezterm = WezTerm(world, "stand-in", set_up())
    try:
        assert "Task" in wezterm.screen(wezterm.open_picker())
    finally:
        wezterm.close()
    opened(tmux.attach()).send(ENTER)
    assert until(lambda: world.launches)[0]["arguments"] == ["--resume", session.id]

    for integration in "tmux", "claude":
        assert tmux.run("setup", integration, "--remove").returncode == 0
    assert {path: path.read_text() for path in originals} == originals
    assert not (world.config / "skills").exists()
    assert not list(world.home.rglob("*.before-switcher"))
