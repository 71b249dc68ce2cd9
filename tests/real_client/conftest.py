import os
import shutil

import pytest

from tests.lab.sandbox import prepare_home

_SANDBOX = dict(os.environ) if os.environ.get("CLAUDE_LAB") else None
_CLIENT = shutil.which("claude")


@pytest.fixture
def world(world, monkeypatch):
    """The usual scratch home, with the real client in place of the stand-in."""
    if _SANDBOX is None:
        pytest.skip("the real client runs only in its sandbox: make test-client")
    prefixes = ("ANTHROPIC_", "DISABLE_", "CLAUDE_CODE_DISABLE_")
    world.environment |= {name: value for name, value in _SANDBOX.items() if name.startswith(prefixes)}
    world.environment["SHELL"] = "/bin/bash"
    monkeypatch.setenv("ANTHROPIC_API_KEY", _SANDBOX["ANTHROPIC_API_KEY"])
    prepare_home(world.home)
    (world.home / "bin/claude").unlink()
    (world.home / "bin/claude").symlink_to(_CLIENT)
    world.model_log = _SANDBOX["MOCK_API_LOG"]
    return world
