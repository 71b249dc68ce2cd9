"""Tab, pressed in real shells."""

import pytest

from tests.world import SWITCHER, until, which

START = {
    "bash": (["--norc"], 'eval "$(switcher completion bash)"; bind "set show-all-if-ambiguous on"'),
    "zsh": (["-f"], 'autoload -Uz compinit; compinit -uD; eval "$(switcher completion zsh)"'),
    "fish": (["--no-config"], "set fish_autosuggestion_enabled 0; switcher completion fish | source"),
}
FIRST, SECOND = (f"{start}-0000-4000-8000-000000000000" for start in ("aaaa1111", "bbbb2222"))
TITLE = "Fix: $(touch ran) `touch ran` 100%n *"


class Shell:
    """Its `switcher` completes as the real one does, but when run it only writes down its words."""

    def __init__(self, world, tmux, name):
        self.name, self.tmux, self.log = name, tmux, world.home / "words"
        passing = f'case $1 in ""|completion) exec {SWITCHER} "$@" ;; esac'
        world.script("switcher", f'{passing}\nprintf "%s\\n" "$@" >~/draft; mv ~/draft ~/words')
        options, start = START[name]
        (world.home / "start").write_text(start)
        self.pane = tmux.window(which(name), *options)
        assert self.words("source ~/start; switcher ready") == ["ready"]

    def type(self, keys):
        self.tmux("send-keys", "-t", self.pane, "-l", keys)

    def words(self, keys):
        self.log.unlink(missing_ok=True)
        self.type(keys + "\r")
        until(self.log.exists)
        return self.log.read_text().splitlines()

    def offers(self, keys, last):
        self.type(keys)
        until(lambda: last in self.tmux.screen(self.pane))
        return self.tmux.screen(self.pane)


@pytest.fixture(params=START)
def shell(request, world, tmux):
    if not which(request.param):
        pytest.skip(f"needs {request.param}")
    return Shell(world, tmux, request.param)


def test_tab_completes_commands_options_and_values(world, work, shell):
    world.tag(world.session("Task", session_id=FIRST), "+wip", "+café")
    for typed, words in {
        "res\t": ["restore"],
        "gate che\t--js\t": ["gate", "check", "--json"],
        "setup wez\t": ["setup", "wezterm"],
        "open aa\t--sp\t": ["open", FIRST, "--split"],
        "hop --session a\t--to w\t": ["hop", "--session", FIRST, "--to", "work"],
        "run --profile=w\t": ["run", "--profile=work"],
        "profile add other work\t": ["profile", "add", "other", "work account"],
        "tag +w\t-c\t+c\t": ["tag", "+wip", "-café", "+café"],
        "list '#w\t": ["list", "#wip"],
        "list \\#c\t-#w\tprofile:w\t": ["list", "#café", "-#wip", "profile:work"],
    }.items():
        assert [word.rstrip("/") for word in shell.words(f"switcher {typed}")] == words


def test_a_tag_that_tab_writes_is_not_a_comment(world, shell):
    world.tag(world.session("Task"), "+wip")
    assert shell.words("switcher list \t") == ["list", "#wip"]


def test_sessions_are_offered_newest_first_with_their_titles_as_text(world, shell):
    world.session("Older task", session_id=FIRST, hours_ago=2)
    world.session(f"\x1b[2J{TITLE}", session_id=SECOND)
    screen = shell.offers("switcher show \t", FIRST)
    if shell.name != "bash":  # It sorts, and has no place for a description.
        assert screen.index(SECOND) < screen.index(TITLE) < screen.index("Older task")
    assert SECOND in screen
    assert not (world.home / "ran").exists()
