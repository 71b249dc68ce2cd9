"""Writing to standard output and standard error, in the order given."""

import sys


def write(descriptor: int, content: str | bytes) -> None:
    """Text is in the locale's encoding. JSON comes as bytes, since it is UTF-8 in any locale."""
    stream = sys.stdout if descriptor == 1 else sys.stderr
    if isinstance(content, str):
        stream.write(content)
    else:
        stream.buffer.write(content)
    stream.flush()
