"""A stand-in for wezterm-gui: it runs the configuration under real Lua, and answers the command line."""

import json
import os
import select
import socket
import subprocess
import sys
import time
from pathlib import Path

from lupa.lua54 import LuaRuntime

from tests.wezterm.mux import Mux, Refusal

_SECONDS_TO_SHOW_A_WORKSPACE, _STATUS_INTERVAL = 0.1, 0.1
_DEFAULTS = {"show_tab_index_in_tab_bar": True, "use_fancy_tab_bar": True}


class Gui:
    def __init__(self):
        self.mux, self.toasts = Mux(), []
        self._switched = self._updated = 0
        self._lua = LuaRuntime(unpack_returned_tuples=True)
        self._api = self._lua.execute(Path(__file__).with_name("api.lua").read_text(), self, self.mux)
        self._config = self._lua.execute(Path.home().joinpath(".wezterm.lua").read_text())
        self.mux.new_tab(self.mux.new_window("default"), None, None, "local")

    # For api.lua

    def window(self, window_id):
        if window_id not in self.mux.windows:
            raise Refusal(f"window_id {window_id} not found on this server")
        return self.mux.windows[window_id]

    def is_on_screen(self, window):
        ready = time.monotonic() - self._switched > _SECONDS_TO_SHOW_A_WORKSPACE
        return ready and window.workspace == self.mux.workspace

    def windows_on_screen(self):
        return [window.id for window in self.mux.windows.values() if self.is_on_screen(window)]

    def set_workspace(self, name):
        if name != self.mux.workspace:
            self.mux.workspace, self.mux.focused, self._switched = name, None, time.monotonic()

    def spawn_tab(self, window, program, folder, domain):
        return self.mux.new_tab(window, list(program.values()), folder, domain or "local")

    def start(self, program):
        subprocess.Popen(list(program.values()), stdin=subprocess.DEVNULL)

    def json_parse(self, text):
        return self._lua.table_from(json.loads(text), recursive=True)

    def toast(self, text):
        self.toasts.append(text)

    def user_variable(self, pane, name, value):
        if self.is_on_screen(window := pane.tab.window):
            self._api.emit("user-var-changed", window.id, pane.id, name, value)
            self._draw_tabs(window)

    def _draw_tabs(self, window):
        for index, tab in enumerate(window.tabs):
            facts = {
                "tab_id": tab.id,
                "tab_index": index,
                "tab_title": tab.title,
                "active_pane": {"title": "sh"},
            }
            self._api.format_tab_title(
                self._lua.table_from(facts, recursive=True), self._lua.table_from(_DEFAULTS)
            )

    def _update_status(self):
        for window in map(self.window, self.windows_on_screen()):
            self._api.emit("update-status", window.id, window.active.shown.id)
        self._updated = time.monotonic()

    # For cli.py and the tests

    def answer(self, subcommand, pane_id=None, **given):
        mux, shown = self.mux, self.mux.focused and self.mux.focused.active.shown
        match subcommand:
            case "list":
                return json.dumps([pane.listed() for pane in mux.panes.values()])
            case "list-clients":
                return json.dumps(
                    [{"idle_time": {"secs": 0, "nanos": 0}, "focused_pane_id": shown and shown.id}]
                )
            case "toasts":
                return json.dumps(self.toasts)
            case "press":
                bound = [
                    one for one in self._config["keys"].values() if [one.mods, one.key] == given["chord"]
                ]
                return self._api.emit(bound[-1].action.EmitEvent, mux.focused.id, shown.id)
            case "spawn" if given["new_window"] or given["window_id"] is not None:
                workspace, domain = given["workspace"] or "default", given["domain_name"] or "local"
                window = mux.new_window(workspace) if given["new_window"] else self.window(given["window_id"])
                return str(mux.new_tab(window, given["program"], given["cwd"], domain).id)
        return self._answer_for(mux.pane(shown.id if pane_id is None else pane_id), subcommand, **given)

    def _answer_for(self, pane, subcommand, **given):
        match subcommand:
            case "activate-pane":
                self.mux.activate(pane)
            case "kill-pane":
                self.mux.remove(pane)
            case "zoom-pane":
                pane.tab.zoomed = None if given["unzoom"] else pane
            case "set-tab-title":
                pane.tab.title = given["title"]
            case "send-text":
                os.write(
                    pane.fd,
                    (given["text"] if given["no_paste"] else f"\x1b[200~{given['text']}\x1b[201~").encode(),
                )
            case "get-text":
                return "\n".join(line.rstrip() for line in pane.screen.display)
            case "split-pane":
                domain = "SSH" if pane.remote else "local"
                return str(self.mux.split(pane.tab, given["program"], given["cwd"], domain).id)
            case _:
                raise Refusal(f"the stand-in cannot do that with {subcommand}")
        return ""

    def _serve(self, connection):
        with connection:
            if not (line := connection.makefile("rb").readline()):
                return
            try:
                answer = {"output": self.answer(**json.loads(line)) or ""}
            except Refusal as refusal:
                answer = {"error": str(refusal)}
            connection.send(json.dumps(answer).encode(), socket.MSG_NOSIGNAL)

    def run(self, listener):
        while self.mux.panes:
            if time.monotonic() - self._updated > _STATUS_INTERVAL:
                self._update_status()
            self._api.tick(time.monotonic())
            panes = {pane.fd: pane for pane in self.mux.panes.values()}
            ready = select.select([listener, *panes], [], [], 0.01)[0]
            for pane in panes.values():
                for name, value in pane.take_output() if pane.fd in ready else ():
                    self.user_variable(pane, name, value)
                if pane.process.poll() is not None:
                    self.mux.remove(pane)
            if listener in ready:
                try:
                    self._serve(listener.accept()[0])
                except BrokenPipeError:
                    continue


def main():
    address = Path.home() / f".local/share/wezterm/gui-sock-{os.getpid()}"
    address.parent.mkdir(parents=True, exist_ok=True)
    os.environ.update(WEZTERM_UNIX_SOCKET=str(address), WEZTERM_EXECUTABLE_DIR=sys.argv[1])
    with socket.socket(socket.AF_UNIX) as listener:
        gui = Gui()
        listener.bind(str(address))
        listener.listen()
        gui.run(listener)


if __name__ == "__main__":
    main()
