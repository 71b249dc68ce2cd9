"""The picker in this process and this terminal."""

import asyncio
import os
from collections.abc import Callable
from contextlib import suppress

from prompt_toolkit.input import create_input
from prompt_toolkit.output import create_output

from switcher.actions.requests import Program
from switcher.catalog.catalog import Catalog
from switcher.catalog.glimpse import glimpse
from switcher.catalog.watcher import Watcher
from switcher.ui.passages import Passages
from switcher.ui.popup import Popup
from switcher.ui.prose import warm_up


def pick(query: str, once_drawn: Callable[[], object]) -> Program | None:
    catalog = Catalog(os.environ)
    watcher = Watcher(catalog, first=None if query else glimpse(catalog.store, catalog.profiles))
    watcher.viewers = 1
    popup = Popup(watcher, Passages(), create_input(), create_output())
    popup.show(os.environ, query)

    def on_start() -> None:
        loop = asyncio.get_running_loop()

        def on_look() -> None:
            with suppress(RuntimeError):  # The picker has closed meanwhile.
                loop.call_soon_threadsafe(popup.update)

        loop.call_soon(watcher.start, on_look, warm_up)
        loop.call_soon(once_drawn)

    try:
        return popup.app.run(pre_run=on_start, set_exception_handler=False)
    except EOFError:
        return None
    finally:
        watcher.stop()
