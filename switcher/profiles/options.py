"""The client's command line: which words belong together, and which of them a resume must not repeat."""

import os
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

_MANY_VALUES = frozenset({
    "--add-dir", "--allowedTools", "--allowed-tools", "--betas", "--channels", "--disallowedTools",
    "--disallowed-tools", "--file", "--mcp-config", "--tools",
})  # fmt: skip
_ONE_VALUE = frozenset({
    "--agent", "--agents", "--append-system-prompt", "--append-system-prompt-file", "--autocompact",
    "--debug-file", "--effort", "--fallback-model", "--json-schema", "--model", "--name", "-n",
    "--permission-mode", "--plugin-dir", "--plugin-url", "--prefill", "--remote-control-session-name-prefix",
    "--session-id", "--setting-sources", "--settings", "--system-prompt", "--system-prompt-file",
})  # fmt: skip
_OPTIONAL_VALUE = frozenset({
    "--debug", "-d", "--from-pr", "--remote-control", "--resume", "-r", "--teleport", "--worktree", "-w",
})  # fmt: skip
_NO_VALUE = frozenset({
    "--allow-account-switch", "--allow-dangerously-skip-permissions", "--ax-screen-reader", "--bare",
    "--brief", "--chrome", "--continue", "--dangerously-skip-permissions", "--disable-slash-commands",
    "--exclude-dynamic-system-prompt-sections", "--fork-session", "--ide", "--no-chrome", "--restricted",
    "--safe-mode", "--strict-mcp-config", "--tmux", "--verbose",
})  # fmt: skip
_PATHS = frozenset({
    "--add-dir", "--append-system-prompt-file", "--debug-file", "--mcp-config", "--plugin-dir",
    "--system-prompt-file",
})  # fmt: skip
PICKS_SESSION = frozenset({"--continue", "-c", "--from-pr", "--resume", "-r", "--session-id", "--teleport"})
# With these, no session runs in this terminal.
NOT_INTERACTIVE = frozenset({
    "--background", "--bg", "--cloud", "--desktop", "--environment", "--help", "-h", "--print", "-p",
    "--tmux", "--version", "-v",
})  # fmt: skip
PROMPT, REST = "", "--"
# The name is in the transcript, and may have been changed since.
_ONLY_AT_FIRST = PICKS_SESSION | {
    PROMPT, REST, "--file", "--fork-session", "--name", "-n", "--prefill", "--settings", "--tmux",
    "--worktree", "-w",
}  # fmt: skip


class Option(NamedTuple):
    name: str
    words: list[str]  # As typed, with the name.

    @property
    def value(self) -> str:
        return (
            self.words[-1] if len(self.words) > 1 else self.words[0].removeprefix(self.name).removeprefix("=")
        )


def parse_options(arguments: Sequence[str]) -> Iterator[Option]:
    words = list(arguments)
    while words:
        word = words.pop(0)
        if word == REST:
            yield Option(REST, [word, *words])
            return
        if not _is_option(word):
            yield Option(PROMPT, [word])
            continue
        name = word.partition("=")[0] if word.startswith("--") else word[:2]
        if word != name and not name.startswith("--") and name not in _ONE_VALUE | _OPTIONAL_VALUE:
            word, words = name, [f"-{word[2:]}", *words]  # Several short ones in one word.
        count = _count_values(name, words) if word == name else 0
        yield Option(name, [word, *words[:count]])
        del words[:count]


def with_defaults(typed: Sequence[str], defaults: Sequence[str]) -> list[Option]:
    """What is typed wins. The defaults follow it, as one that takes many values would take a prompt too."""
    options = list(parse_options(typed))
    settled = {option.name for option in options} & _ONE_VALUE - {"--plugin-dir", "--plugin-url"}
    return [*options, *(option for option in parse_options(defaults) if option.name not in settled)]


def _is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def _count_values(name: str, following: list[str]) -> int:
    if name in _MANY_VALUES:
        return 1 + len(list(takewhile(lambda word: not _is_option(word), following[1:])))
    if name in _ONE_VALUE:
        return 1
    if not following or _is_option(following[0]) or name in _NO_VALUE:
        return 0
    # After an option of a later client, one word is taken for its value and a sentence for the prompt.
    return int(name in _OPTIONAL_VALUE or (name.startswith("--") and len(following[0].split()) == 1))


def lasting_words(options: Sequence[Option], typed_in: str, folder: str) -> list[str]:
    """What to start the client with again, in a folder that may not be the one where they were typed."""
    words = []
    for option in options:
        if option.name in _PATHS and typed_in != folder:
            values = option.words[1:] or [option.value]
            words += [option.name, *(_anchored(value, typed_in) for value in values)]
        elif option.name not in _ONLY_AT_FIRST:
            words += option.words
    return words


def _anchored(value: str, folder: str) -> str:
    return path if os.path.exists(path := os.path.join(folder, value)) else value
