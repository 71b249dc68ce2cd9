"""Making imports cheaper."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def importing() -> Iterator[None]:
    """Importing makes many objects and no garbage, so the collector need never look at them."""
    gc.disable()
    yield
    gc.freeze()
    gc.enable()


def do_without_openssl() -> None:
    """The standard library loads it if it can, at 8 ms and 6 MB. Switcher makes no network call."""
    sys.modules.setdefault("_hashlib", None)  # type: ignore[arg-type]
    if sys.modules.setdefault("ssl", None) is None:  # type: ignore[arg-type]
        import asyncio  # noqa: F401

        del sys.modules["ssl"]  # Other libraries may not do without it.
