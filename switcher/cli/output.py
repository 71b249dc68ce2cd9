"""Writing to standard output and standard error, in the order given."""

import sys


def write(descriptor: int, content: str | bytes) -> None:
    """Text is in the locale's encoding. JSON comes as bytes, since it is UTF-8 in any locale."""
    stream = sys.stdout if descriptor == 1 else sys.stderr
    if isinstance(content, str):
        stream.write(content if content.isascii() or stream.encoding.lower() == "utf-8" else _plain(content))
    else:
        stream.buffer.write(content)
    stream.flush()


def _plain(text: str) -> str:
    from switcher.ui.charset import for_terminal

    return "\n".join(map(for_terminal, text.split("\n")))
