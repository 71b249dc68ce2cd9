"""The markup that Claude Code puts into prompts.

It lies outside `agents` because the gate reads prompts too, and has no time to import that.
"""

import re

INTERRUPTED = "[Request interrupted by user"
COMMAND_TAGS = ("<command-name>", "<command-message>", "<command-args>")
_NOT_TYPED = (
    *COMMAND_TAGS,
    INTERRUPTED,
    "<local-command-",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
    "<task-notification>",
)
_CONTEXT_TAGS = ("system-reminder", "ide_opened_file", "ide_selection")
_PASTE_TAG = re.compile(r'<pasted_content id="\w*">\n?|\n?</pasted_content(?: id="\w*")?>')


def without_context(text: str) -> str:
    for tag in _CONTEXT_TAGS:
        if f"<{tag}>" in text:
            *closed, rest = text.split(f"</{tag}>")
            text = "".join(part.partition(f"<{tag}>")[0] for part in closed) + rest
    return text.strip()


def is_typed(piece: str) -> bool:
    return not piece.startswith(_NOT_TYPED)


def typed_text(pieces: list[str]) -> str:
    """The person's own words, from pieces that have lost their context. A paste counts, whatever it holds."""
    return "\n".join(filter(None, (_unwrapped(piece) for piece in pieces if is_typed(piece))))


def without_wrappers(text: str) -> str:
    return _unwrapped(without_context(text))


def _unwrapped(text: str) -> str:
    return _PASTE_TAG.sub("", text).strip() if "<pasted_content" in text else text
