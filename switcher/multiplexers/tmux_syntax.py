"""Getting text through tmux's parser and its formats unchanged."""

import re
from collections.abc import Sequence


def unexpanded(text: str) -> str:
    """Text for an argument in which tmux expands formats, where #(command) would run."""
    return re.sub(r"#+\[?", lambda run: run[0] if run[0].endswith("[") else run[0] * 2, text)


def expanded(text: str) -> str:
    """What tmux makes of `unexpanded` text."""
    return re.sub(r"#+\[?", lambda run: run[0] if run[0].endswith("[") else run[0][::2], text)


def unstyled(text: str) -> str:
    """The status line draws #[…] as a style, unless the # is doubled."""
    return re.sub(r"#+(?=\[)", lambda run: run[0] * 2, text)


def quoted(word: str) -> str:
    """One word for tmux's parser, which reads single quotes as a shell does."""
    return "'" + word.replace("'", "'\\''") + "'"


def command_line(*commands: Sequence[str]) -> str:
    return " ; ".join(" ".join([name, *map(quoted, words)]) for name, *words in commands)


def popup_command(
    command: Sequence[str], client: str = "#{client_name}", pane: str = "#{pane_id}"
) -> list[str]:
    """The tmux command that opens the popup. The calling client and pane are appended to `command`."""
    words = [*(unexpanded(quoted(word)) for word in command), quoted(client), quoted(pane)]
    size = f"-w {_option('width', '90%')} -h {_option('height', '85%')}"
    # Only run-shell -C expands the formats. With -EE, a failure stays on screen to be read.
    return ["run-shell", "-C", f"display-popup -EE -c {quoted(client)} {size} {' '.join(words)}"]


def _option(name: str, default: str) -> str:
    return f"'#{{?@switcher_{name},#{{@switcher_{name}}},{default}}}'"
