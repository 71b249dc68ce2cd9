"""A command's caller, and the catalog that answers it: one of its own, or the resident process's."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from switcher.agents import profiles_for
from switcher.catalog.catalog import Catalog
from switcher.catalog.listing import Listing
from switcher.cli.output import write
from switcher.cli.progress import progress_bar
from switcher.errors import SwitcherError
from switcher.live.calling import calling_session
from switcher.live.discovery import Running
from switcher.resident.asking import columns
from switcher.text import printable


@dataclass
class Call:
    environment: Mapping[str, str]
    folder: str
    pid: int
    columns: int  # 0 unless the output goes to a terminal.
    write: Callable[[int, str | bytes], object]
    catalog: Catalog

    @classmethod
    def here(cls, *, with_text: bool = False) -> "Call":
        catalog = Catalog(os.environ, with_text=with_text)
        return cls(os.environ, os.curdir, os.getpid(), columns(), write, catalog)

    def say(self, text: str) -> None:
        self.write(1, f"{text}\n")

    def remark(self, text: str) -> None:
        self.write(2, f"{printable(text)}\n")

    def session_id(self, named: str | None, running: Sequence[Running]) -> str:
        """The one that was named, or else the one that the command was run from."""
        if not (wanted := (named or "").strip() or calling_session(running, self.environment, self.pid)):
            raise SwitcherError("no session runs this command or is in this pane; name one with --session ID")
        return wanted

    def fresh(self) -> Listing:
        """With every transcript as it is now."""
        with progress_bar() as progress:
            return self.catalog.fresh(progress)

    def recent(self) -> Listing:
        """With every session, but only the live and the new ones are sure to be as they are now."""
        return self.fresh()

    def live(self) -> Listing:
        """It may lack sessions that are not live."""
        return self.catalog.quick()


class Unready(Exception):
    """The resident process cannot answer at once, so the caller must do the work, and report any fault."""


@dataclass
class ResidentCall(Call):
    look: Callable[[bool], Listing]

    def fresh(self) -> Listing:
        return self._whole(self.look(True))

    def recent(self) -> Listing:
        return self._whole(self.look(False))

    def live(self) -> Listing:
        return self.recent()

    def _whole(self, listing: Listing) -> Listing:
        if listing.progress or listing.problem:
            raise Unready
        return listing.seen_by(profiles_for(self.environment))
