"""The gate's reading of a transcript's end, and its checks that need no model."""

import random

import pytest

from switcher.agents import AGENTS
from switcher.agents.protocol import Source
from switcher.gate import local
from switcher.gate.decision import Decision, Prompt, decide
from switcher.gate.recent import Passage, newest_first, prompts_in

RECENT = [
    Passage("reply", "The refresh token is read once, before the retry loop. Shall I move it inside?"),
    Passage("tool", "/code/api/token_store.py"),
    Passage("prompt", "Warum schlägt die zweite Anfrage nicht mit einem Fehler fehl? 为什么第二次请求失败"),
    Passage("prompt", "Why does the gateway answer 401 on the second retry?"),
]


@pytest.mark.parametrize(
    "text",
    [
        "Read the refresh token on each retry",
        "Split token_store.py in two",
        "请拆分 token_store.py",
        "That didn't help with Safari",
        "Make it configurable through the environment",
        "No, use a mutex",
        "Chrome still hangs",
        "commit and push",
    ],
)
def test_these_plainly_continue(text):
    assert local.continuation(text, RECENT)


@pytest.mark.parametrize(
    "text",
    [
        "Write a script that resizes holiday photos",
        "Add a dark theme and make it the default",
        "OK, now set up Terraform for the archive bucket",
        "Thanks! Also, draft a haiku about mountains",
        "Is it possible to run Postgres on a phone?",
        "What licence does this repo have?",
        "Unrelated: why does the gateway retry with a refresh token?",
        "Warum schlägt die Anfrage nicht fehl?",
        "为什么第二次请求失败",
        "写一首诗",
        "Escribe un poema",
    ],
)
def test_these_are_left_to_the_model(text):
    assert not local.exemption(text)
    assert not local.continuation(text, RECENT)


def pasted(text):
    return f'\n\n<pasted_content id="7f73">\n{text}\n</pasted_content id="7f73">\n'


def indexed_prompts(path):
    claude = AGENTS["claude"]
    return claude.read(Source.of_file(claude.profile({}), str(path), path.stat()), None).session.prompts


@pytest.mark.parametrize("seed", range(20))
def test_it_finds_the_prompts_that_the_index_counts_among_any_other_records(world, seed):
    rng, session, typed = random.Random(seed), world.transcript(), []
    queued = {"type": "queued_command", "commandMode": "prompt"}
    reminder = {"type": "text", "text": "<system-reminder>x</system-reminder>"}
    prompts = [
        session.prompt,
        lambda text: session.prompt(pasted(text)),
        lambda text: session.prompt(text, origin={"kind": "plugin", "asUser": True}),
        lambda text: session.message("user", [reminder, {"type": "image"}, {"type": "text", "text": text}]),
        lambda text: session.write({"type": "attachment", "attachment": queued | {"prompt": text}}),
    ]
    others = [
        session.reply,
        session.result,
        lambda text: session.call("Bash", command=text),
        lambda text: session.prompt(
            text, **{rng.choice(["isMeta", "isSidechain", "isCompactSummary"]): True}
        ),
        lambda text: session.prompt(text, origin={"kind": "task-notification"}),
        lambda text: session.prompt(
            rng.choice(["<command-name>", "<bash-input>", "<local-command-x>"]) + text
        ),
        lambda text: session.write(
            {"type": "progress", "data": {"type": "user", "message": {"content": text}}}
        ),
        lambda text: session.write({"type": "user", "message": rng.choice([None, 3, {"content": [3, {}]}])}),
        lambda text: session.write([text]),
    ]
    for _ in range(40):
        text = rng.choice(["é\n🦓", '"tool_use_id": "type":"progress"', "word " * 500]) + str(rng.random())
        (write := rng.choice(prompts + others))(text)
        typed += [text] * (write in prompts)
    with session.path.open("ab") as file:
        file.write(b'\xff\n\n{"type":"user","message":{"content":"half')
    assert prompts_in(newest_first(str(session.path)))[::-1] == typed
    assert len(typed) == indexed_prompts(session.path)
    within = prompts_in(newest_first(str(session.path), rng.randrange(1, 45)))
    assert within == typed[::-1][: len(within)]


def test_it_agrees_with_the_index_on_what_the_real_client_wrote(samples):
    paths = list(samples.glob("claude/projects/*/*.jsonl"))
    assert paths
    for path in paths:
        assert len(prompts_in(newest_first(str(path)))) == indexed_prompts(path), path


def test_prompts_behind_megabytes_of_output_are_found(world):
    session = world.transcript()
    for prompt in "Fix the login redirect", "Why is the cookie lost", "Look in auth_flow.py":
        session.prompt(prompt)
    session.result("x" * 5_000_000)
    decision = decide(Prompt("Tidy auth_flow.py", session.id, str(session.path), session.cwd))
    assert decision.reason == "it shares auth_flow.py with the recent turns"


def test_it_does_not_read_back_through_an_endless_turn(world):
    session = world.transcript()
    for prompt in "Fix the login redirect", "Why is the cookie lost", "Look in auth_flow.py":
        session.prompt(prompt)
    for _ in range(2000):
        session.result()
    decision = decide(Prompt("Tidy auth_flow.py", session.id, str(session.path), session.cwd))
    assert decision == Decision("it follows only 0 of the 3 turns that a check needs")


def test_the_tags_around_a_paste_are_in_no_title_search_or_reading(world):
    session = world.session(pasted("<bash-input>make</bash-input> fails") + "why?")
    assert world.row(session)["title"] == "<bash-input>make</bash-input> fails why?"
    assert world.rows("pasted_content") == []
    assert "pasted_content" not in world.run("show", session.id).stdout
