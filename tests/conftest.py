import os
import tempfile
from pathlib import Path

import pytest

from tests.world import World

STRICT = bool(os.environ.get("SWITCHER_TEST_STRICT"))
SAMPLES = Path(os.environ.get("SWITCHER_TEST_DATA") or Path(__file__).parents[2] / "shared/data")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if STRICT and report.skipped:
        report.outcome, report.longrepr = "failed", f"may not be skipped here: {report.longrepr[2]}"
    return report


@pytest.fixture(autouse=True)
def world(monkeypatch):
    """Every test has a home of its own and a clean environment, so none can reach a real client or tmux."""
    # In /tmp, because a socket's path must be short.
    with tempfile.TemporaryDirectory(prefix="sw", dir="/tmp", ignore_cleanup_errors=True) as folder:
        world = World(Path(folder).resolve())
        for name in list(os.environ):
            monkeypatch.delenv(name)
        for name, value in world.environment.items():
            monkeypatch.setenv(name, value)
        try:
            yield world
        finally:
            world.close()


@pytest.fixture
def tmux(world):
    return world.start_tmux()


@pytest.fixture
def work(world):
    """The folder of a second profile."""
    (folder := world.home / "work account").mkdir()
    world.config.mkdir()
    assert world.run("profile", "add", "work", "work account").returncode == 0
    return folder


@pytest.fixture
def samples():
    if not SAMPLES.is_dir():
        pytest.skip("needs sample transcripts that are not in this repository; see docs/development.md")
    return SAMPLES


@pytest.fixture(params=["resident", "in-process"])
def start(request, tmux):
    """Binds the key and attaches a client, once for each way of serving the popup."""

    def start(**size):
        tmux.bind(resident=request.param == "resident")
        return tmux.attach(**size)

    return start
