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


def import_asyncio() -> None:
    """Without OpenSSL, which it loads if it can. Switcher makes no network call."""
    if "ssl" not in sys.modules:
        sys.modules["ssl"] = None  # type: ignore[assignment]
        import asyncio  # noqa: F401

        del sys.modules["ssl"]
