"""Commands that the resident process answers, and the first screen of a picker that has none."""

import os
import subprocess
import sys
import time

import pytest

from switcher.agents import profiles_for
from switcher.catalog.glimpse import glimpse
from switcher.index.store import Store
from switcher.index.survey import Surveyor
from tests.test_popup import numbered
from tests.world import ENTER, OPEN, until

_REPORT_IMPORTS = (
    "import sys; from switcher.cli import main; main(); print('switcher.catalog' in sys.modules)"
)
COMMANDS = [
    ["list"],
    ["list", "--json", "--all", "-02"],
    ["list", "--here"],
    ["list", "taskk", "--limit", "1"],
    ["list", "output:done"],
    ["list", "--limit", "many"],
    ["status"],
    ["next"],
    ["tag", "+wip"],
    ["tag", "--session", "nobody", "+wip"],
    ["tag"],
]


def works_itself(tmux, *words, **environment):
    environment = tmux.world.environment | tmux.inside | environment
    output = subprocess.check_output(
        [sys.executable, "-c", _REPORT_IMPORTS, *words], env=environment, text=True
    )
    return output.split()[-1] == "True"


def test_its_answers_are_those_of_the_command_itself(world, tmux):
    first, *_ = numbered(world, 3)
    world.session("Elsewhere", project="other", config=world.home / "relative")
    inside = {"TMUX_PANE": tmux.client(first, "busy"), "CLAUDE_CONFIG_DIR": "../relative"}
    world.tag(first, "+wip")

    def answers():
        done = [world.run(*words, cwd=first.cwd, **tmux.inside | inside) for words in COMMANDS]
        return [(one.returncode, one.stdout, one.stderr) for one in done]

    alone = answers()
    assert works_itself(tmux, "list")
    tmux.bind()
    until(lambda: not works_itself(tmux, "list"))
    assert answers() == alone
    assert works_itself(tmux, "list", XDG_DATA_HOME=str(world.home / "data"))


def test_its_list_is_fresh_and_a_stopped_one_is_not_waited_for(world, tmux):
    session = world.session("Task")
    tmux.bind()
    for prompts in range(2, 6):
        session.prompt("More")
        assert tmux.rows()[session.id]["prompts"] == prompts
    world.resident.suspend()
    assert world.tag(session, "+late") == "Task #late"


@pytest.mark.parametrize("change", ["append", "add", "remove", "replace", "new folder"])
def test_a_survey_that_remembers_finds_what_a_new_one_does(world, monkeypatch, change):
    first, second = numbered(world, 2)
    later, surveyor = time.time() + 60, Surveyor()
    time.sleep(0.02)  # So that the change falls in another tick of the file system's clock.
    monkeypatch.setattr(time, "time", lambda: later)
    before = dict(surveyor.survey(profiles_for({})).sources)
    {
        "append": lambda: first.prompt("More"),
        "add": lambda: world.session("Third"),
        "remove": first.path.unlink,
        "replace": lambda: os.replace(first.path, second.path),
        "new folder": lambda: world.session("Third", project="other"),
    }[change]()
    found = surveyor.survey(profiles_for({}), only=[str(first.path)])
    assert before != found.sources == Surveyor().survey(profiles_for({})).sources


def test_the_first_screen_has_the_live_and_the_pinned_however_old(world, tmux):
    *newer, pinned, live = numbered(world, 70)
    world.tag(pinned, "--pin", "Pinned")
    tmux.client(live, "waiting")
    rows = glimpse(Store(), profiles_for({})).search("").sessions
    assert [(row.title, row.status) for row in rows[:3]] == [
        ("Task 70", "waiting"),
        ("Pinned", None),
        ("Task 01", None),
    ]
    assert len(rows) < len(newer)


def test_keys_typed_ahead_of_the_first_screen_search_everything(world, tmux):
    numbered(world, 70)
    world.run("index")
    wanted = world.session("Not indexed yet", "zanzibar", hours_ago=500)
    tmux.bind(resident=False)
    terminal = tmux.attach()
    terminal.send(OPEN)
    terminal.wait_for("┌")
    terminal.send("zanzibar" + ENTER)
    terminal.wait_for("This is a stand-in")
    assert world.launches[0]["arguments"] == ["--resume", wanted.id]
