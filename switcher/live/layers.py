"""The multiplexers at one moment, and which of them is shown inside which."""

from collections.abc import Iterator, Sequence

from switcher.multiplexers import Caller, Multiplexer, Pane, View, Viewer

_DEEPEST = 4  # tmux can be made to show itself.


class Layers:
    def __init__(self) -> None:
        self.views: dict[Multiplexer, View] = {}
        self.by_tty: dict[str, Pane] = {}

    def add(self, host: Multiplexer) -> View:
        view = self.views[host] = host.look() if host.is_running() else View()
        self.by_tty |= {pane.tty: pane for pane in view.panes if pane.tty}
        return view

    @property
    def incomplete(self) -> bool:
        return any(view.silent for view in self.views.values())

    def innermost(self, caller: Caller) -> Caller:
        """Where the caller is by now: its client may have moved, or its pane hold another multiplexer."""
        for viewer in self._viewers_of(caller):
            if viewer.client and viewer.client == caller.client and viewer.pane:
                caller = Caller(caller.host, viewer.pane, viewer.client)
        pane = self.find(caller.host.address, caller.pane) if caller.host else None
        for host, view in self.views.items():
            for viewer in view.viewers:
                if pane and pane.tty and viewer.tty == pane.tty and viewer.pane and host != pane.host:
                    return Caller(host, viewer.pane, viewer.client)
        return caller

    def find(self, address: str, pane_id: str | None) -> Pane | None:
        panes = (pane for host, view in self.views.items() if host.address == address for pane in view.panes)
        return next((pane for pane in panes if pane.id == pane_id), None)

    def frames(self, pane: Pane) -> Iterator[tuple[Viewer, Pane]]:
        """The viewers of the pane's multiplexer that run in another's pane, each with that pane."""
        for viewer in self.views[pane.host].viewers:
            if (outer := self.by_tty.get(viewer.tty or "")) and outer.host != pane.host:
                yield viewer, outer

    def is_viewed(self, pane: Pane, depth: int = _DEEPEST) -> bool:
        for viewer in self.views[pane.host].viewers:
            outer = self.by_tty.get(viewer.tty or "")
            if viewer.pane == pane.id and (outer is None or (depth and self.is_viewed(outer, depth - 1))):
                return True
        return False

    def innermost_viewers(self) -> Iterator[tuple[Multiplexer, Viewer]]:
        """Where to say something so that the person sees it once."""
        viewers = [(host, viewer) for host, view in self.views.items() for viewer in view.viewers]
        ttys = {viewer.tty for _, viewer in viewers if viewer.tty}
        for host, viewer in viewers:
            if not ((shown := self.find(host.address, viewer.pane)) and shown.tty in ttys):
                yield host, viewer

    def route(self, pane: Pane, caller: Caller) -> list[tuple[Pane, Caller]]:
        """The panes to focus, innermost first, to take the caller to this one. None if it is out of reach."""
        callers = [caller, *self._outer_callers(caller)]
        for one in callers:
            if one.host == pane.host:
                return [(pane, one)]
        # A client that is attached to the pane's own session is disturbed least.
        for viewer, outer in sorted(self.frames(pane), key=lambda frame: pane.id not in frame[0].reach):
            for one in callers:
                if one.host == outer.host:
                    return [(pane, Caller(pane.host, viewer.pane, viewer.client)), (outer, one)]
        return []

    def _viewers_of(self, caller: Caller) -> Sequence[Viewer]:
        return self.views.get(caller.host, View()).viewers if caller.host else ()

    def _outer_callers(self, caller: Caller) -> list[Caller]:
        own = (
            one
            for one in self._viewers_of(caller)
            if (one.client == caller.client if caller.client else caller.pane in one.reach)
        )
        outer = self.by_tty.get(next((viewer.tty or "" for viewer in own), ""))
        return [Caller(outer.host, outer.id)] if outer else []
