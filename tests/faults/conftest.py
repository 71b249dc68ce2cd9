import sys

import pytest

from switcher.cli import main


@pytest.fixture
def command(monkeypatch, capfd):
    """Runs a command in this process, where hundreds are needed. Returns its code, output and errors."""

    def command(*words):
        monkeypatch.setattr(sys, "argv", ["switcher", *words])
        return main(), *capfd.readouterr()

    return command
