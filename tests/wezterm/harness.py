"""Driving a WezTerm: the stand-in, or the real GUI on a private X server."""

import json
import os
import shlex
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil

from tests.wezterm.cli import ask
from tests.world import until, which

ROOT = Path(__file__).parents[2]
KINDS = [
    "stand-in",
    *(["real"] if all(map(which, ["wezterm", "wezterm-gui", "Xvfb", "openbox", "xdotool"])) else []),
]

# It writes down what a person would see: the focused pane, the status segment and the tabs' titles.
_CONFIGURATION = """
local wezterm = require 'wezterm'
local config = {
  check_for_updates = false, enable_wayland = false, front_end = 'Software', status_update_interval = 100,
  default_prog = { '/bin/sh' }, initial_cols = 140, initial_rows = 36, font_size = 8, keys = {},
}
local function note(name, text)
  local path = wezterm.home_dir .. '/seen/' .. name
  local file = io.open(path .. '.new', 'w')
  file:write(text)
  file:close()
  os.rename(path .. '.new', path)
end
local on = wezterm.on
wezterm.on = function(event, handler)
  on(event, event ~= 'format-tab-title' and handler or function(tab, ...)
    local title = handler(tab, ...)
    note('tab' .. tab.tab_id, type(title) == 'table' and title[1].Text .. title[#title].Text or title or '')
    return title
  end)
end
%s
on('update-status', function(window, pane)
  if window:is_focused() then
    note('focus', pane:pane_id())
    note('status', switcher and switcher.status() or '')
  end
end)
return config
"""


class WezTerm:
    def __init__(self, world, kind, plugin):
        self.world, self.kind = world, kind
        (world.home / "seen").mkdir(exist_ok=True)
        (world.home / ".wezterm.lua").write_text(_CONFIGURATION % plugin)
        # As when it is started from a desktop: neither switcher nor claude is on its PATH.
        self._environment = world.environment | {"PATH": "/usr/bin:/bin"}
        self._processes = []
        self._programs = self._start_real() if kind == "real" else self._start_stand_in()
        self.gui = psutil.Process(self._processes[-1].pid)
        self.address = f"{world.home}/.local/share/wezterm/gui-sock-{self.gui.pid}"
        self.inside = {
            "WEZTERM_UNIX_SOCKET": self.address,
            "WEZTERM_EXECUTABLE_DIR": self._programs,
            "WEZTERM_PANE": "0",
        }
        until(lambda: self.focused == "0", 60)

    def _start(self, *command, **options):
        self._processes.append(
            subprocess.Popen(command, env=self._environment, stdin=subprocess.DEVNULL, **options)
        )
        return self._processes[-1]

    def _start_stand_in(self):
        programs = self.world.home / "WezTerm app"
        programs.mkdir(exist_ok=True)
        command = shlex.join([sys.executable, "-S", str(Path(__file__).with_name("cli.py"))])
        (programs / "wezterm").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (programs / "wezterm").chmod(0o700)
        self._start(sys.executable, "-m", "tests.wezterm.gui", programs, cwd=ROOT)
        return str(programs)

    def _start_real(self):
        screen = ["-displayfd", "1", "-screen", "0", "1280x800x24", "-nolisten", "tcp"]
        with self._start(which("Xvfb"), *screen, stdout=subprocess.PIPE).stdout as announcement:
            display = announcement.readline().decode().strip()
        self._environment |= {"DISPLAY": f":{display}", "LIBGL_ALWAYS_SOFTWARE": "1"}
        self._start(which("openbox"))
        self._start(which("wezterm-gui"), "start", cwd=self.world.home)
        return os.path.dirname(which("wezterm"))

    def close(self):
        for process in reversed(self._processes):
            with suppress(psutil.Error):
                psutil.Process(process.pid).resume()
            process.terminate()
            process.wait()

    def __call__(self, *arguments, check=True):
        command = [f"{self._programs}/wezterm", "cli", "--no-auto-start", *map(str, arguments)]
        done = subprocess.run(command, env=self._environment | self.inside, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return done.stdout.strip() if check else done

    def press(self, letter):
        if self.kind == "real":
            subprocess.run(
                [which("xdotool"), "key", f"ctrl+shift+{letter.lower()}"], env=self._environment, check=True
            )
        else:
            ask(self.address, {"subcommand": "press", "chord": ["CTRL|SHIFT", letter]})

    def seen(self, name):
        with suppress(FileNotFoundError):
            return (self.world.home / "seen" / name).read_text()
        return None

    @property
    def focused(self):
        return self.seen("focus")

    def title_of(self, pane):
        return self.seen(f"tab{self.panes[pane]['tab_id']}") or ""

    @property
    def toasts(self):
        return json.loads(ask(self.address, {"subcommand": "toasts"})["output"])

    @property
    def panes(self):
        return {str(item["pane_id"]): item for item in json.loads(self("list", "--format", "json"))}

    def screen(self, pane):
        return self("get-text", "--pane-id", pane)

    def send(self, pane, text):
        self("send-text", "--pane-id", pane, "--no-paste", "--", text)

    def tab(self, *command, where=("--window-id", "0"), cwd=None):
        return self("spawn", *where, "--cwd", cwd or self.world.home, "--", *(command or ["/bin/sh"]))

    def client(self, session, status="idle", **options):
        command = [self.world.home / "stand-in/claude", "--resume", session.id, "--status", status]
        pane = self.tab(*command, cwd=session.cwd, **options)
        until(lambda: "❯" in self.screen(pane))
        return pane

    def go_to(self, pane):
        self("activate-pane", "--pane-id", pane)
        until(lambda: self.focused == pane)

    def open_picker(self):
        before = self.panes
        self.press("S")
        (picker,) = until(lambda: self.panes.keys() - before.keys())
        until(lambda: "esc close" in self.screen(picker))
        return picker

    def run(self, *arguments, **environment):
        return self.world.run(*arguments, **(self.inside | environment))

    def statuses(self):
        return {
            row["id"]: (row["status"], row["pane"]) for row in self.world.rows(**self.inside) if row["status"]
        }
