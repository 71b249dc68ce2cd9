"""The commands and their options."""

import os
from argparse import SUPPRESS, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from functools import cache

from switcher import __version__
from switcher.cli.gate_arguments import add_gate_arguments


def parse(words: list[str]) -> Namespace:
    if not words and "_ARGCOMPLETE" in os.environ:  # The shell asks what may come next.
        return Namespace(command="completion", shell=None)
    if not words or words[0].startswith(("--query", "--stay")):
        words = ["popup", *words]
    parser = build_parser(internal=words[0] in ("resident", "slash"))
    if words[0] == "popup" and "--query" in words[:-1]:  # A query may start with a dash.
        at = words.index("--query")
        words = [*words[:at], f"--query={words[at + 1]}", *words[at + 2 :]]
    if words[0] == "run":
        return _parse_run(parser, words)
    if words[0] not in ("list", "tag"):
        return parser.parse_args(words)
    # -word leaves sessions out, or drops a tag. A leading space keeps argparse from taking it for an option.
    negation = [word[:1] == "-" and word[1:2] != "-" and word != "-h" for word in words]
    marked = [f" {word}" if negated else word for word, negated in zip(words, negation, strict=True)]
    arguments, rest = parser.parse_known_args(marked)
    if unknown := [word for word in rest if word.startswith("--") and "--" not in words]:
        parser.error(
            f"unknown option {unknown[0]}; to mean the word, use: switcher {words[0]} -- {unknown[0]}"
        )
    arguments.words += [word for word in rest if word != "--"]
    return arguments


def _parse_run(parser: ArgumentParser, words: list[str]) -> Namespace:
    """The client's words follow Switcher's options. argparse must not see them, as it drops a `--`."""
    own = 1
    while own < len(words) and words[own].partition("=")[0] in ("--profile", "--take-over", "--help", "-h"):
        own += 1 if "=" in words[own] else 2
    arguments, rest = parser.parse_args(words[:own]), words[own:]
    arguments.words = rest[1:] if rest[:1] == ["--"] else rest
    return arguments


def _count(text: str) -> int:
    if not text.strip().isdecimal():
        raise ArgumentTypeError(f"{text.strip()!r} is not a whole number of rows")
    return int(text)


def _add_profile_actions(profile: ArgumentParser) -> None:
    actions = profile.add_subparsers(dest="action", metavar="ACTION")
    add = actions.add_parser("add", help="name a configuration folder")
    add.add_argument("name", metavar="NAME")
    add.add_argument("folder", metavar="DIR", help="its CLAUDE_CONFIG_DIR")
    add.add_argument("--export", action="store_true", help="set CLAUDE_CONFIG_DIR even for ~/.claude")
    listing = actions.add_parser("list", help="print the profiles, their usage and the pending moves")
    listing.add_argument("--json", action="store_true", help="print a JSON array")
    actions.add_parser("remove", help="forget a profile; its folder stays").add_argument(
        "name", metavar="NAME"
    )
    order = actions.add_parser("order", help="set the order in which moves try them")
    order.add_argument("names", nargs="+", metavar="NAME")
    share = actions.add_parser("share", help="merge a profile's sessions into one folder that both use")
    share.add_argument("name", metavar="NAME")
    share.add_argument("--with", dest="owner", metavar="NAME", help="default: the profile of ~/.claude")


@cache  # The resident process parses many commands.
def build_parser(*, internal: bool = False) -> ArgumentParser:
    """Completion goes by the metavars: ID, NAME, DIR, QUERY, Q and WORD each stand for one kind of value."""
    parser = ArgumentParser(
        prog="switcher",
        description="Find a coding agent's session and go there. With no command, opens the picker.",
    )
    parser.add_argument("--version", action="version", version=f"switcher {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str) -> ArgumentParser:
        return commands.add_parser(name, help=purpose, description=purpose, allow_abbrev=False)

    popup = command("popup", "open the picker in this terminal")
    popup.add_argument("--query", default="", metavar="Q", help="start with this query")
    popup.add_argument("--stay", action="store_true", help="stay open after a jump, as a dashboard")
    popup.add_argument("--in-process", action="store_true", help=SUPPRESS)
    popup.add_argument("--end-resident", action="store_true", help=SUPPRESS)

    listing = command("list", "print the sessions that match a query")
    listing.add_argument("words", nargs="*", metavar="QUERY", help="as in the picker")
    listing.add_argument("--json", action="store_true", help="print a JSON array")
    listing.add_argument("--limit", type=_count, metavar="N", help="default: 20, or no limit with --json")
    listing.add_argument("--all", action="store_true", help="add hidden, empty and scripted sessions")
    listing.add_argument("--here", action="store_true", help="only this repository and its worktrees")

    opening = command("open", "jump to a session, or resume it")
    opening.add_argument("id", metavar="ID", help="any unique start of a session's id")
    opening.add_argument("--split", action="store_true", help="resume beside this pane")
    opening.add_argument("--fork", action="store_true", help="continue a copy of the conversation")
    opening.add_argument("--new", action="store_true", help="start a new session in its folder")
    opening.add_argument("--folder", metavar="DIR", help="resume in this folder rather than its own")
    opening.add_argument("--attach", action="store_true", help="attach to a background job or another server")
    opening.add_argument(
        "--anyway", action="store_true", help="resume even if an unidentified client may have it"
    )

    command("show", "print a conversation").add_argument("id", metavar="ID", help="any unique start of one")

    tag = command("tag", "change a session's tags and title")
    tag.add_argument("words", nargs="*", metavar="WORD", help="+add -drop, then a title")
    tag.add_argument("--session", metavar="ID", help="default: the one that calls this, or is in this pane")
    tag.add_argument("--own-title", action="store_true", help="go back to the session's own title")
    tag.add_argument("--pin", action=BooleanOptionalAction, help="keep it above the finished sessions")
    tag.add_argument("--hide", action=BooleanOptionalAction, help="leave it out of the list")

    following = command("next", "go to the session that has needed you longest; after the last, go back")
    following.add_argument("--from-key", action="store_true", help=SUPPRESS)
    command("status", "print how many sessions are waiting, done and working")
    command("restore", "reopen the sessions that were live when tmux or the machine went down")

    _add_profile_actions(command("profile", "name your Claude Code accounts, and see their usage"))

    running = command("run", "start Claude Code so that it can move to another account in the same pane")
    running.add_argument("--profile", metavar="NAME", help="default: that of CLAUDE_CONFIG_DIR, or ~/.claude")
    running.add_argument("--take-over", type=int, help=SUPPRESS)
    running.add_argument("words", nargs="*", metavar="CLAUDE_ARGS", help="after --, as for claude")

    hop = command("hop", "move a session to another account, once its turn is over")
    hop.add_argument("--session", metavar="ID", help="default: the one that calls this, or is in this pane")
    hop.add_argument("--to", metavar="NAME", help="default: the next profile with room")
    when = hop.add_mutually_exclusive_group()
    when.add_argument("--now", action="store_true", help="cut off its turn and its background tasks")
    when.add_argument("--cancel", action="store_true", help="withdraw a move that is pending")

    add_gate_arguments(command("gate", "stop a new task from landing in an old session"))

    index = command("index", "bring the index up to date")
    index.add_argument("--rebuild", action="store_true", help="read everything again")
    index.add_argument("--folder", nargs=2, action="append", default=[], help=SUPPRESS)

    setup = command("setup", "bind the keys in tmux or WezTerm, or add /switcher to Claude Code")
    setup.add_argument("integration", choices=["tmux", "wezterm", "claude"])
    setup.add_argument(
        "--hooks",
        action=BooleanOptionalAction,
        help="claude: have every session report its usage (default: if there are two profiles)",
    )
    how = setup.add_mutually_exclusive_group()
    how.add_argument("--print", action="store_true", help="only print the configuration")
    how.add_argument("--remove", action="store_true", help="undo it")
    how.add_argument("--load", action="store_true", help="bind the key in the running server only")

    command("doctor", "check the set-up")
    command("demo", "try it on made-up sessions")
    completion = command("completion", "print the script that completes these commands in a shell")
    completion.add_argument("shell", choices=["bash", "zsh", "fish"])
    if internal:
        commands.add_parser("resident").add_argument("callers", nargs="*")
        slash = commands.add_parser("slash")
        slash.add_argument("words", nargs="?", default="")
        for option in "--name", "--session", "--taken":
            slash.add_argument(option)
    return parser
