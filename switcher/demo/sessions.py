"""The made-up sessions."""

import random
import time
from itertools import accumulate, cycle, islice
from pathlib import Path
from typing import NamedTuple

from switcher.demo.other_agents import WRITERS, Exchange
from switcher.demo.transcript import Transcript

PROFILES = {"home": ".claude", "work": ".claude-work"}


class Story(NamedTuple):
    title: str
    place: str  # project@branch
    hours_ago: float
    turns: int
    prompt: str
    reply: str
    status: str | None = None  # As the client reports it, if the session is live.
    tags: tuple[str, ...] = ()
    under: str = "home"  # A profile of Claude Code, or another agent.


STORIES = [
    Story("Token refresh keeps 401ing on retry", "api-gateway@fix/refresh", 0.02, 38,
          "why does the second retry come back 401?",
          "The token is read **once**, before the loop, so the retry sends the expired one:\n\n"
          '```python\ntoken = store.load()\nfor attempt in range(3):\n    send(request, token)\n```',
          "waiting", ("wip",), "work"),
    Story("Retry failed uploads from the queue", "media@main", 0, 112,
          "requeue anything that failed with a 5xx, with jitter",
          "I am adding exponential backoff, capped at five attempts.", "busy", ("wip", "queue")),
    Story("Dark mode for the settings page", "web@feat/dark-mode", 0.3, 21,
          "the toggle flashes white on load",
          "The theme was applied after hydration. It is now set by an inline script.", "idle"),
    Story("Trace the 4 MiB stdout ceiling", "cli@main", 2, 9,
          "large outputs get cut off, but only in CI",
          "The pipe fills before we drain it. I would add a retry around the pipe read, then stream it.",
          under="codex"),
    Story("Invoice totals are off by a cent", "billing@fix/rounding", 7, 17,
          "the café order sums to 19.99 but we charge 20.00",
          "Each line is rounded before summing. Banker's rounding on the total fixes it.",
          tags=("review",), under="work"),
    Story("Move sessions from Redis to Postgres", "api-gateway@main", 26, 64,
          "can we migrate without logging everyone out?",
          "Yes: write to both for a week, then switch reads. The backfill needs an advisory lock.",
          under="work"),
    Story("修复登录页面的重定向", "web@main", 15 * 24, 6,
          "请修复login页面的无限重定向", "原因是 cookie 的 SameSite 设置，已经改为 Lax。"),
    Story("Flaky thumbnail test on arm64", "media@main", 4 * 24, 13,
          "test_thumbnail.py fails one run in ten", "It compared JPEG bytes. Now it compares pixels.",
          under="gemini"),
    Story("Terraform plan wants to replace the database", "infra@chore/provider-6", 9 * 24, 27,
          "why is there a destroy in this plan?", "The provider renamed it. A moved block keeps it.",
          under="codex"),
    Story("Write the 4.2 release notes", "docs@release/4.2", 19 * 24, 4,
          "summarise the changes since 4.1 for users", "Here is a draft, with the breaking changes first."),
    Story("Bump the deploy workflow", "infra@fix/retry", 51 * 24, 1,
          "update the deploy actions", "Done. The cache key now includes the lock file."),
]  # fmt: skip
_FILES = ["handlers.py", "models.py", "settings.py", "client.py", "worker.py", "cache.py", "routes.py"]
_FILLER = [
    ("run the tests", "All of them pass."),
    ("add a test for that", "Added one that fails without the change."),
    ("tidy that up", "I split it into two functions."),
]


def write_sessions(home: Path) -> list[tuple[Story, Transcript]]:
    """It returns those of Claude Code."""
    written = []
    for story in STORIES:
        project, branch = story.place.split("@")
        folder, rng = home / "code" / project, random.Random(story.title)
        if not folder.exists():
            (folder / ".git").mkdir(parents=True)
            (folder / ".git/HEAD").write_text(f"ref: refs/heads/{branch}\n")
        if story.under in WRITERS:
            WRITERS[story.under](home, folder, branch, story.title, _exchanges(story, rng))
        else:
            _tell(story, transcript := Transcript(home / PROFILES[story.under], folder, branch=branch), rng)
            written.append((story, transcript))
    return written


def _exchanges(story: Story, rng: random.Random) -> list[Exchange]:
    gaps = [rng.choice([20, 40, 60, 90, 120, 1500]) for _ in range(story.turns)]
    start = time.time() - story.hours_ago * 3600 - sum(gaps)
    said = [*islice(cycle(_FILLER), story.turns - 1), (story.prompt, story.reply)]
    return [Exchange(start + offset, *words) for offset, words in zip(accumulate(gaps), said, strict=True)]


def _tell(story: Story, transcript: Transcript, rng: random.Random) -> None:
    for clock, prompt, reply in _exchanges(story, rng):
        transcript.clock = clock
        transcript.prompt(prompt)
        if rng.random() < 0.3:
            transcript.call("Edit", file_path=f"{transcript.cwd}/src/{rng.choice(_FILES)}")
            transcript.result()
        transcript.reply(reply)
    if story.status == "waiting":
        transcript.call("Bash", command="pytest -k refresh")
    transcript.title(story.title)
