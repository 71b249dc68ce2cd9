import os
import time
from argparse import Namespace
from datetime import UTC, datetime
from itertools import islice

import orjson

from switcher import describe
from switcher.agents import AGENTS
from switcher.catalog.listing import Listing
from switcher.catalog.projects import Projects
from switcher.cli.call import Call
from switcher.errors import SwitcherError
from switcher.index.query import QUERY_LIMIT
from switcher.multiplexers import Caller, caller_in
from switcher.session import Session
from switcher.text import FLAGS_AS_LETTERS, aligned, clip

_DEFAULT_LIMIT = 20
_WIDEST_PLACE = 32


def run(arguments: Namespace) -> None:
    answer(arguments, Call.here(with_text=bool(arguments.words)))


def answer(arguments: Namespace, call: Call) -> None:
    query = " ".join(arguments.words).strip()
    if len(query) > QUERY_LIMIT:
        raise SwitcherError(f"a query can have up to {QUERY_LIMIT:,} characters; use fewer words")
    listing = call.fresh()
    if listing.problem:
        call.remark(f"switcher: {listing.problem}")
    projects = Projects()
    within = (
        (lambda session: projects.of(session) == projects.root(os.path.abspath(call.folder)))
        if arguments.here
        else None
    )
    results = listing.search(query, everything=arguments.all, within=within)
    limit = _DEFAULT_LIMIT if arguments.limit is None and not arguments.json else arguments.limit
    if results.scans:
        passing = (session for session, passes, _ in listing.sift(results) if passes)
        results = results._replace(sessions=list(islice(passing, limit)))
    sessions = results.sessions[:limit]

    if results.near:
        call.remark(f"No exact match. Near spellings: {', '.join(results.near)}")
    if arguments.json:
        caller = caller_in(call.environment)
        items = [_item(session, caller, near=bool(results.near)) for session in sessions]
        call.write(1, orjson.dumps(items, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    elif not listing.documents:
        call.remark(
            f"No sessions found in {', '.join(listing.folders)}. To look around, run `switcher demo`."
        )
    elif not results.sessions:
        call.remark(
            "Nothing matches." + ("" if arguments.all else " --all adds hidden, empty and scripted sessions.")
        )
    else:
        call.write(1, _table(sessions, listing, call.columns))
        if len(sessions) < len(results.sessions):
            call.remark(f"{len(sessions):,} of {len(results.sessions):,}; --limit shows more.")


def _item(session: Session, caller: Caller, *, near: bool) -> dict[str, object]:
    # Another server's pane id would name some unrelated pane in the caller's.
    pane = session.pane if session.pane and not caller.is_apart_from(session.pane) else None
    last_active = datetime.fromtimestamp(round(session.last_active, 3), UTC).isoformat(
        timespec="milliseconds"
    )
    item: dict[str, object] = {
        "id": session.id,
        "agent": session.profile.agent,
        "title": session.title,
        "cwd": session.cwd,
        "project": session.project,
        "branch": session.branch,
        "prompts": session.prompts,
        "files": session.files,
        "last_active": last_active.replace("+00:00", "Z"),
        "tags": session.tags,
        "status": session.status,
        "pane": pane and pane.id,
        "profile": session.profile.name,
        "path": session.path and AGENTS[session.profile.agent].file_of(session.path),
        **{name: getattr(session, name) for name in ("pinned", "hidden", "fork", "kept")},
        "near_spelling": near,
    }
    # A path need not be valid UTF-8, but JSON must be.
    return {k: v.encode(errors="replace").decode() if isinstance(v, str) else v for k, v in item.items()}


def _table(sessions: list[Session], listing: Listing, cells: int) -> str:
    now = time.time()
    places = [
        clip(describe.on_branch(one.project, one).translate(FLAGS_AS_LETTERS), _WIDEST_PLACE)
        for one in sessions
    ]
    columns = [
        aligned([f"{describe.short_id(one):8}" for one in sessions]),
        [f"{describe.state(one, now):9}" for one in sessions],
        aligned([listing.origin(one) for one in sessions]),
        aligned(places),
        [describe.with_marks(one) for one in sessions],
    ]
    lines = ["  ".join(filter(None, row)) for row in zip(*columns, strict=True)]
    return "".join(f"{clip(line, cells) if cells else line}\n" for line in lines)
