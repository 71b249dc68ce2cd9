"""Many popups, hooks and commands at once, and many popups in a row."""

import json
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from switcher.notes.store import keeping_lock
from switcher.profiles import reports
from switcher.profiles.hook_settings import HOOK_COMMAND
from tests.faults.sizes import size
from tests.test_popup import press
from tests.world import ESCAPE, FOOTER, OPEN, is_alive, until


def log_of(world):
    path = world.home / ".local/state/switcher/run/resident.log"
    return path.read_text() if path.exists() else ""


def test_popups_hooks_and_commands_at_once_while_transcripts_grow(world, tmux, start):
    count = size(4, 20)
    sessions = [world.session(f"Task {number:02}x") for number in range(count)]
    terminals = [start(columns=90, lines=20), *(tmux.attach(columns=90, lines=20) for _ in sessions[1:])]
    finished, prompts = threading.Event(), []

    def grow():
        while not finished.wait(0.05):
            for session in sessions:
                session.prompt("more")
            prompts.append(1)

    def popup(number):
        terminals[number].send(OPEN)
        terminals[number].wait_for(FOOTER, 90)
        press(terminals[number], f"{number:02}x", f"Task {number:02}x")
        terminals[number].send(ESCAPE)
        terminals[number].wait_gone(FOOTER)

    def hook(number):
        event = {"hook_event_name": "Stop", "session_id": f"s{number}", "background_tasks": [{"id": number}]}
        subprocess.run(HOOK_COMMAND, shell=True, input=json.dumps(event), text=True)

    def commands(number):
        for words in ["tag", "--session", sessions[0].id, f"+t{number}"], ["status"], ["next"]:
            done = tmux.run(*words)
            assert done.stderr == "" or words == ["next"], done.stderr
            assert "Traceback" not in done.stderr
        assert (len(rows := tmux.rows()), f"t{number}" in rows[sessions[0].id]["tags"]) == (count, True)

    with ThreadPoolExecutor(3 * count + 1) as pool:
        growing = pool.submit(grow)
        try:
            for job in [pool.submit(work, at) for at in range(count) for work in (popup, hook, commands)]:
                job.result()
        finally:
            finished.set()
        growing.result()
    rows = tmux.rows()
    assert [rows[session.id]["prompts"] for session in sessions] == [1 + len(prompts)] * count
    assert set(rows[sessions[0].id]["tags"]) == {f"t{number}" for number in range(count)}
    assert all(reports.session_report(f"s{number}")["tasks"] for number in range(count))
    assert log_of(world) == ""


def test_opens_closes_and_commands_leak_nothing(world, tmux):
    world.session("Task", "a reply")
    tmux.bind()
    terminal, resident = tmux.attach(columns=80, lines=16), world.resident

    def cycle(times):
        for number in range(times):
            terminal.send(OPEN)
            terminal.wait_for(FOOTER)
            terminal.send("reply")
            terminal.wait_for("1 of 1")
            if keys := ("", "\x03", ESCAPE)[number % 3]:
                terminal.send(keys)
            else:
                tmux("display-popup", "-C", "-c", terminal.tty)
            terminal.wait_gone(FOOTER)
            if number % 10 == 0:
                assert tmux.rows("reply")
        # Between a close and the next popup's preparation, it holds less than at rest.
        time.sleep(0.7)

    def held():
        children = [one for one in resident.children(recursive=True) if is_alive(one)]
        return resident.num_fds(), resident.num_threads(), len(children), len(tmux.processes)

    def held_at_rest():
        """The least of each, as the resident process looks at files and asks tmux at moments of its own."""
        samples = [time.sleep(0.05) or held() for _ in range(20)]
        return [min(counts) for counts in zip(*samples, strict=True)]

    cycle(size(4, 100))
    before, memory = held_at_rest(), resident.memory_info().rss
    cycle(size(20, 1000))
    until(lambda: all(now <= then for now, then in zip(held(), before, strict=True)))
    assert resident.memory_info().rss - memory < 10e6
    assert (world.resident, log_of(world)) == (resident, "")


def test_a_stopped_holder_of_a_lock_holds_nobody_up_for_ever(world, monkeypatch, command):
    session = world.session("Task")
    world.tag(session, "+old")
    monkeypatch.setattr("switcher.files.SECONDS_FOR_LOCK", 0.1)
    with keeping_lock():
        code, _, error = command("tag", "--session", session.id, "+new")
        assert (code, "another Switcher process holds" in error) == (1, True)
        assert json.loads(command("list", "--json")[1])[0]["tags"] == ["old"]
