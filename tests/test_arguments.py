import subprocess
import sys

import pytest

from switcher import __version__
from switcher.cli.arguments import parse


@pytest.mark.parametrize(
    ("typed", "profile", "words"),
    [
        ("", None, ""),
        ("--model x -- hi", None, "--model x -- hi"),
        ("-- --model x -- hi", None, "--model x -- hi"),
        ("--profile work --model x -- hi", "work", "--model x -- hi"),
        ("--profile=work -- -- --profile other", "work", "-- --profile other"),
        ("-- --help", None, "--help"),
        ("hi --profile other --", None, "hi --profile other --"),
    ],
)
def test_run_passes_the_clients_words_as_typed(typed, profile, words):
    arguments = parse(["run", *typed.split()])
    assert (arguments.profile, arguments.words) == (profile, words.split())


def test_version(world):
    assert world.run("--version").stdout == f"switcher {__version__}\n"


def test_help_loads_no_library():
    script = "import sys; from switcher.cli import main; sys.argv[1:] = ['--help']; main()"
    done = subprocess.run([sys.executable, "-X", "importtime", "-c", script], capture_output=True, text=True)
    assert "completion" in done.stdout
    assert not any(name in done.stderr for name in ("argcomplete", "psutil", "prompt_toolkit", "libtmux"))
