"""Each of these runs against the stand-in, and against a real WezTerm if there is one on PATH."""

import base64
import subprocess
import time

import psutil
import pytest

from tests.wezterm.harness import KINDS, ROOT, WezTerm
from tests.world import ENTER, ESCAPE, SWITCHER, is_alive, until, which

NEW_WINDOW, OTHER_WORKSPACE = ("--new-window",), ("--new-window", "--workspace", "other")


@pytest.fixture(params=KINDS)
def launch(request, world):
    started = []

    def launch(plugin=None, after="", kind=request.param):
        lines = world.run("setup", "wezterm", "--print").stdout if plugin is None else plugin
        started.append(WezTerm(world, kind, lines + after))
        if lines and "resident = false" not in world.settings_text:
            until(lambda: world.resident)
        return started[-1]

    yield launch
    for wezterm in started:
        wezterm.close()


def pick(wezterm, keys):
    picker = wezterm.open_picker()
    wezterm.send(picker, keys)
    until(lambda: picker not in wezterm.panes)


def layout(wezterm):
    return {
        pane: [item[key] for key in ("tab_id", "size", "is_zoomed", "is_active")]
        for pane, item in wezterm.panes.items()
    }


def test_the_command_line_behaves_as_the_stand_in_says(launch):
    wezterm = launch(plugin="")
    assert wezterm("list", "--no-such-flag", check=False).returncode == 2
    missing = wezterm("activate-pane", "--pane-id", "99", check=False)
    assert (missing.returncode, "pane 99 not found" in missing.stderr) == (1, True)
    assert missing.stderr.strip().endswith("; terminating")

    beside = wezterm("split-pane", "--pane-id", "0", "--right")
    wezterm("zoom-pane", "--pane-id", beside, "--zoom")
    wezterm("activate-pane", "--pane-id", "0")
    assert wezterm.panes[beside]["is_zoomed"]

    elsewhere = wezterm.tab(where=OTHER_WORKSPACE)
    wezterm("activate-pane", "--pane-id", elsewhere)
    time.sleep(0.5)
    assert wezterm.focused == beside


@pytest.mark.parametrize("resident", [True, False])
def test_closing_the_picker_leaves_layout_zoom_and_focus_as_they_were(world, launch, resident):
    world.settings(f"resident = {str(resident).lower()}")
    world.session("Task")
    wezterm = launch()
    beside = wezterm("split-pane", "--pane-id", "0", "--right")
    wezterm("zoom-pane", "--pane-id", beside, "--zoom")
    wezterm.tab()
    wezterm.go_to(beside)
    before, picker = layout(wezterm), wezterm.open_picker()
    until(lambda: wezterm.focused == picker)
    assert "Task" in wezterm.screen(picker)
    wezterm.send(picker, ESCAPE)
    until(lambda: picker not in wezterm.panes and wezterm.focused == beside)
    assert layout(wezterm) == before


def test_enter_reaches_any_tab_window_and_workspace_and_leads_back(world, launch):
    wezterm = launch()
    places = {"tab": ("--window-id", "0"), "workspace": OTHER_WORKSPACE, "window": NEW_WINDOW}
    panes = {
        name: wezterm.client(world.session(f"In another {name}."), where=where)
        for name, where in places.items()
    }
    hider = wezterm("split-pane", "--pane-id", panes["tab"], "--right")
    wezterm("zoom-pane", "--pane-id", hider, "--zoom")
    until(lambda: wezterm.focused == panes["window"])
    for keys, name in ("tab.", "tab"), ("workspace.", "workspace"), ("window.", "window"), ("", "workspace"):
        pick(wezterm, keys + ENTER)
        until(lambda name=name: wezterm.focused == panes[name])
    assert world.launches == []


@pytest.mark.parametrize("key", [ENTER, "\x16"])
def test_a_resume_opens_in_the_folder_though_the_guis_path_lacks_the_client(world, launch, key):
    session = world.session("-Fix 'it' $(now)", project="it's #here")
    wezterm = launch()
    pick(wezterm, key)
    (launched,) = until(lambda: world.launches)
    assert (launched["arguments"], launched["cwd"]) == (["--resume", session.id], session.cwd)
    _, pane = until(wezterm.statuses)[session.id]
    until(lambda: wezterm.focused == pane)
    item = wezterm.panes[pane]
    assert (
        (item["tab_id"], item["tab_title"]) == (0, "")
        if key != ENTER
        else item["tab_title"] == "-Fix 'it' $(now)"
    )


def test_the_plugin_loads_from_a_repository_and_finds_the_command(world, launch):
    repository = world.home / "repository"
    repository.mkdir()
    subprocess.run(["cp", "-R", ROOT / "plugin", ROOT / "wezterm", repository], check=True)
    git = "git init -q . && git add . && git -c user.name=n -c user.email=n@example.com commit -qm plugin"
    subprocess.run(git, shell=True, cwd=repository, check=True)
    (world.home / ".local/bin").mkdir(parents=True)
    (world.home / ".local/bin/switcher").symlink_to(SWITCHER)
    world.session("Task")
    wezterm = launch(
        f"wezterm.plugin.require('file://{repository}').apply_to_config(config, {{ key = 'G' }})"
    )
    wezterm.press("G")
    until(lambda: any("Task" in wezterm.screen(pane) for pane in wezterm.panes))


def test_a_user_variable_can_only_focus_a_pane(world, launch):
    wezterm = launch()
    other = wezterm.tab()
    wezterm.go_to("0")

    def say(value):
        with open(wezterm.panes["0"]["tty_name"], "wb") as terminal:
            terminal.write(b"\x1b]1337;SetUserVar=switcher_focus=%s\x07" % base64.b64encode(value.encode()))

    for value in "", "99 1", f"{other}; touch pwned", f"{other} os.exit()", "9" * 40 + " 1", f"-{other} 1":
        say(value)
    time.sleep(0.5)
    assert (wezterm.focused, list(world.home.rglob("pwned"))) == ("0", [])
    say(f"{other} 1")
    until(lambda: wezterm.focused == other)


def test_without_the_plugin_the_command_does_what_it_can_and_says_what_is_left(world, launch):
    near, far = world.session("Near"), world.session("Far")
    wezterm = launch(plugin="")
    pane = wezterm.client(near)
    wezterm.client(far, where=OTHER_WORKSPACE)
    wezterm.go_to("0")
    assert (wezterm.run("open", near.id).stderr, until(lambda: wezterm.focused == pane)) == ("", True)
    left = wezterm.run("open", far.id).stderr
    assert ("window 1 (other)" in left, "switcher setup wezterm" in left, world.launches) == (True, True, [])


def test_a_jump_goes_through_tmux_and_wezterm_either_way(world, tmux, launch):
    inner, outer = world.session("Inner"), world.session("Outer")
    inner_pane = tmux.client(inner, "waiting")
    tmux.bind()
    wezterm = launch()
    frame = wezterm.tab(which("tmux"), "-u", "-S", tmux.socket, "attach")
    until(lambda: tmux("list-clients"))
    outer_pane = wezterm.client(outer, where=NEW_WINDOW)
    expected = {inner.id: ("waiting", inner_pane), outer.id: ("idle", outer_pane)}
    assert wezterm.statuses() == tmux.statuses() == expected
    until(lambda: wezterm.focused == outer_pane and wezterm.title_of(frame).startswith("◐"))

    pick(wezterm, "inner" + ENTER)
    until(lambda: wezterm.focused == frame)
    assert tmux("list-clients", "-F", "#{pane_id}") == inner_pane

    wezterm.send(frame, "\x02S")
    until(lambda: "◂ here" in wezterm.screen(frame))
    wezterm.send(frame, "outer" + ENTER)
    until(lambda: wezterm.focused == outer_pane)


def test_next_leads_back_to_a_pane_of_the_tmux_inside(world, tmux, launch):
    waiting = tmux.client(world.session("Waits"), "waiting")
    wezterm = launch()
    frame = wezterm.tab(which("tmux"), "-u", "-S", tmux.socket, "attach")
    until(lambda: tmux("list-clients") and wezterm.focused == frame)
    for pane in waiting, "%0":
        wezterm.press("J")
        until(lambda pane=pane: tmux("list-clients", "-F", "#{pane_id}") == pane)


def test_done_outlasts_a_wezterm_that_is_silent_for_a_while(world, launch):
    session, wezterm = world.session("Task"), launch()
    pane = wezterm.client(session, "busy")
    wezterm.go_to("0")
    until(lambda: wezterm.seen("status") == "● 1")
    wezterm.send(pane, "finish" + ENTER)
    until(lambda: wezterm.seen("status") == "✓ 1")
    wezterm.gui.suspend()
    (world.config / "sessions/other.json").touch()
    time.sleep(2)
    wezterm.gui.resume()
    wezterm.client(world.session("Works"), "busy")
    until(lambda: wezterm.seen("status") == "✓ 1 ● 1")


def test_the_picker_closes_where_panes_are_held_open(world, launch):
    wezterm = launch(after="config.exit_behavior = 'Hold'")
    pick(wezterm, ESCAPE)
    assert list(wezterm.panes) == ["0"]


def test_a_tmux_session_that_nothing_shows_is_attached_in_a_tab(world, tmux, launch):
    pane = tmux.client(world.session("Detached"))
    pick(launch(), ENTER)
    assert until(lambda: tmux("list-clients", "-F", "#{pane_id}")) == pane


@pytest.mark.parametrize("fault", ["kill", "suspend"])
def test_a_wezterm_that_is_gone_or_stuck_leaves_tmux_working(world, launch, fault):
    wezterm = launch(plugin="")
    tmux = world.start_tmux(**wezterm.inside)
    session = world.session("Task")
    pane, terminal = tmux.client(session), tmux.attach()
    getattr(wezterm.gui, fault)()
    done = tmux.run("open", session.id, **wezterm.inside)
    assert (done.returncode, done.stderr, tmux.pane_of(terminal)) == (0, "", pane)
    refused = wezterm.run("open", world.session("Finished").id)
    assert (refused.returncode, "WezTerm instance" in refused.stderr, "Traceback" in refused.stderr) == (
        1,
        True,
        False,
    )


def test_glyphs_the_status_and_next(world, launch):
    wezterm = launch()
    working = wezterm.client(world.session("Works"), "busy")
    waiting = wezterm.client(world.session("Waits"), "waiting")
    wezterm("set-tab-title", "--pane-id", waiting, "mine")
    wezterm.go_to("0")
    until(lambda: wezterm.seen("status") == "◐ 1 ● 1")
    wezterm.send(working, "finish" + ENTER)
    until(lambda: wezterm.title_of(working).startswith("✓ 2: "))
    assert (wezterm.title_of(waiting), wezterm.panes[waiting]["tab_title"]) == ("◐ 3: mine", "mine")

    for pane in waiting, working, "0":
        wezterm.press("J")
        until(lambda pane=pane: wezterm.focused == pane)
        until(lambda pane=pane: not wezterm.title_of(pane).startswith("✓"))
    until(lambda: wezterm.title_of(working).startswith("○"))

    world.resident.kill()
    until(lambda: (wezterm.title_of(working), wezterm.seen("status")) == ("", ""))


def test_the_users_own_tab_titles_survive(world, launch):
    wezterm = launch(after="wezterm.on('format-tab-title', function() return { { Text = ' theirs' } } end)")
    pane = wezterm.client(world.session("Works"), "busy")
    until(lambda: wezterm.title_of(pane) == "● theirs")


def test_the_dashboard_stays_open(world, launch):
    wezterm = launch()
    pane = wezterm.client(world.session("Task"))
    dashboard = wezterm.tab(SWITCHER, "popup", "--stay")
    until(lambda: "○ idle" in wezterm.screen(dashboard))
    wezterm.send(dashboard, ENTER)
    until(lambda: wezterm.focused == pane)
    wezterm.client(world.session("Later"), "waiting")
    until(lambda: "1 Later" in wezterm.screen(dashboard))


def test_the_slash_commands_popup(world, launch):
    here, wanted = world.session("Here"), world.session("Wanted")
    wezterm = launch()
    pane, last = wezterm.client(here), wezterm.tab()
    wezterm.go_to(pane)
    command = [SWITCHER, "slash", "--name", "switcher", "--session", here.id, "--", ""]
    environment = world.environment | wezterm.inside | {"WEZTERM_PANE": pane}
    world.children.append(asker := subprocess.Popen(command, env=environment, stdout=subprocess.PIPE))
    (picker,) = until(lambda: wezterm.panes.keys() - {"0", pane, last})
    until(lambda: "switch in place" in wezterm.screen(picker))
    wezterm.send(picker, "\x05")
    until(lambda: asker.poll() == 0 and wezterm.focused == pane)
    assert wanted.id in asker.stdout.read().decode()


def test_sessions_are_restored_after_it_went_down(world, launch):
    session, wezterm = world.session("Task"), launch()
    resident = world.resident
    wezterm.client(session)
    wezterm.statuses()
    clients = psutil.Process(wezterm.gui.pid).children(recursive=True)
    wezterm.close()
    until(lambda: not any(map(is_alive, [resident, *clients])))
    later = launch()
    assert later.run("restore").stdout == "Reopened Task\n"
    assert session.id in until(later.statuses)


@pytest.mark.parametrize("launch", ["stand-in"], indirect=True)
def test_a_pane_on_another_machine_is_no_obstacle(world, launch):
    session, wezterm = world.session("Task"), launch()
    remote = wezterm.tab(where=("--window-id", "0", "--domain-name", "SSH:far"))
    until(lambda: wezterm.focused == remote)
    pick(wezterm, "\x16")
    _, pane = until(wezterm.statuses)[session.id]
    assert wezterm.panes[pane]["tab_id"] != wezterm.panes[remote]["tab_id"]


@pytest.mark.parametrize("launch", ["stand-in"], indirect=True)
def test_a_waiting_session_is_announced_once(world, launch):
    wezterm = launch()
    wezterm.client(world.session("Far"), "waiting", where=OTHER_WORKSPACE)
    until(lambda: wezterm.toasts)
    wezterm.client(world.session("Near"), "busy")
    until(lambda: wezterm.seen("status") == "◐ 1 ● 1")
    assert wezterm.toasts == ["◐ Far needs an approval"]
