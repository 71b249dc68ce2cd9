"""Reading the command line of a process that may be a client."""

import os
import re
from collections.abc import Collection, Sequence
from itertools import pairwise

_INTERPRETER = re.compile(r"node(js)?|bun|deno|(ba|da|z|k)?sh|python[\d.]*", re.IGNORECASE)
_INLINE_SCRIPT = re.compile(r"-[a-zA-Z]*c[a-zA-Z]*")


def arguments_to(program: str, command_line: Sequence[str]) -> list[str] | None:
    """None unless it runs a program whose path matches the pattern, perhaps through an interpreter."""
    words = list(command_line)
    if words and _INTERPRETER.fullmatch(os.path.basename(words[0])):
        del words[0]
        while words and words[0].startswith("-"):
            if _INLINE_SCRIPT.fullmatch(words[0]):
                return None
            del words[0]
    if not words or not re.search(program, words[0]):
        return None
    return [part for word in words[1:] for part in (word.split("=", 1) if word[:2] == "--" else [word])]


def value_of(arguments: Sequence[str], *options: str) -> str:
    return next((value for option, value in pairwise(arguments) if option in options), "")


def positionals(arguments: Sequence[str], options_with_values: Collection[str]) -> list[str]:
    pairs = pairwise(["", *arguments])
    return [word for before, word in pairs if not word.startswith("-") and before not in options_with_values]
