import random

import pytest

from switcher.catalog.catalog import Catalog
from switcher.index.document import Document
from switcher.index.excerpts import excerpts
from switcher.index.folding import fold, spans
from switcher.index.learner import Learner
from switcher.index.query import parse
from switcher.index.search import Finder
from switcher.index.store import Store
from switcher.session import Profile, Session


@pytest.fixture
def listing(world):
    login = world.session("login", "请修复login页面", project="web", branch="fix/redirect", hours_ago=1)
    login.call("Edit", file_path="/code/src/foo_bar.py")
    cafe = world.session("cafe", "The Café Straße order\n  is rounded; don’t cat foo_bar.py", hours_ago=30)
    cafe.call("Bash", command="git push --force origin")
    cafe.result("only in output")
    world.session("deploy", "Refresh the token, then order it", session_id="abcdef12-0000", hours_ago=200)
    return Catalog({}).fresh()


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("", "login cafe deploy"),
        ("修复", "login"),
        ("login页", "login"),
        ("CAFÉ strasse", "cafe"),
        ("cafe\u0301", "cafe"),
        ("don't", "cafe"),
        ("ounde", "cafe"),
        ("foo_bar.py", "login cafe"),
        ("file:foo_bar", "login"),
        ("-file:foo_bar", "cafe deploy"),
        ("order", "cafe deploy"),
        ("order token", "deploy"),
        ("order -token", "cafe"),
        ('"order is rounded"', "cafe"),
        ("“order is”", "cafe"),
        ('"order is', "cafe"),
        ('"token order"', ""),
        ('order -"then order"', "cafe"),
        ("--force", "cafe"),
        ("project:web", "login"),
        ("Project:WE", "login"),
        ("project:redirect", ""),
        ("branch:fix", "login"),
        ("redirect", "login"),
        ("abcdef12", "deploy"),
        ("since:2h", "login"),
        ("since:3d", "login cafe"),
        ("-since:1w", "deploy"),
        ("agent:claude profile:default", "login cafe deploy"),
        ("agent:codex", ""),
        ("is:live", ""),
        ("-is:live", "login cafe deploy"),
        ("is:nonsense", ""),
        ('project: - ""', "login cafe deploy"),
        ('"only in output"', ""),
        (".*", ""),
    ],
)
def test_queries(listing, query, titles):
    results = listing.search(query)
    assert ([session.title for session in results.sessions], results.near) == (titles.split(), ())


@pytest.mark.parametrize(
    ("query", "near"),
    [("refersh", ("refresh",)), ("order tokn", ("token",)), ("tokn project:web", ()), ('"refersh"', ())],
)
def test_near_spellings_are_offered_only_when_nothing_matches(listing, query, near):
    results = listing.search(query)
    assert (results.near, [session.title for session in results.sessions]) == (near, ["deploy"] * bool(near))


def test_title_ranks_above_place_above_conversation_and_then_recency(world):
    world.session("said, newer", "cache", hours_ago=1)
    world.session("said, older", "cache", hours_ago=2)
    world.session("in the project", project="cache", hours_ago=3)
    world.session("memcached", hours_ago=4)
    world.session("the cache", hours_ago=5)
    titles = [session.title for session in Catalog({}).fresh().search("cache").sessions]
    assert titles == ["the cache", "memcached", "in the project", "said, newer", "said, older"]


def test_an_excerpt_shows_the_words_as_they_were_written(world):
    transcript = world.session("title", "Größe ﬁ " * 40 + "the Crème brûlée " + "after " * 100)
    Catalog({}).fresh()
    ((_, before, rest),) = excerpts(Store(), str(transcript.path), [fold("creme")], 3)
    assert (before[0], before[-6:], rest[:12], rest[-1]) == ("…", "ﬁ the ", "Crème brûlée", "…")


@pytest.mark.parametrize("seed", range(3))
def test_no_query_is_an_error(listing, seed):
    rng = random.Random(seed)
    parts = [
        *'"- \\*(:#\x00\x01\n\ud83d\u0301²ſİ',
        "is:",
        "ſince:",
        "since:",
        "file:",
        "9" * 30,
        "3d",
        "order",
        "修",
    ]
    for _ in range(1000):
        results = listing.search("".join(rng.choices(parts, k=rng.randint(1, 8))))
        assert len({session.id for session in results.sessions}) == len(results.sessions) <= 3


@pytest.mark.parametrize("seed", range(3))
def test_any_piece_of_a_text_is_found_and_highlighted(seed):
    rng = random.Random(seed)
    for _ in range(300):
        text = "".join(rng.choices("aB ßİﬁé修한ΣςØ’😀", k=12))
        start = rng.randrange(12)
        needle = fold(text[start : rng.randint(start + 1, 12)])
        found = spans(text, [needle])
        assert found
        assert all(needle in fold(text[first:last]) for first, last in found)


@pytest.mark.parametrize("seed", range(4))
def test_what_was_learned_and_remembered_never_changes_the_answer(seed):
    rng, profile = random.Random(seed), Profile("claude", "default", "")
    words = ["".join(rng.choices("abcdé修_1", k=rng.randint(2, 9))) for _ in range(1500)]

    def text():
        return " ".join(rng.choices(words[: rng.choice([8, 1500])], k=6))

    def document(number, body=b""):
        return Document.of(
            Session(f"s{number}", profile, rng.random(), title=text()), body + fold(text()) + b"\n"
        )

    documents, learner = [document(number) for number in range(300)], Learner()
    for _ in range(6):
        for number in rng.sample(range(300), 20):
            documents[number] = document(number, documents[number].body * rng.randint(0, 1))
        learner.follow({one.session.id: one for one in documents})
        finder = Finder(documents, learner)
        for _ in range(10):
            for _ in range(rng.randint(0, 100)):
                learner.learn_some()
            typed = " ".join(
                word[rng.randint(0, 1) :] for word in rng.choice(documents).body.decode().split()[:2]
            )
            for query in (typed[:end] for end in range(1, len(typed) + 1)):
                holding = [one for one in documents if all(map(one.holds, fold(query).split()))]
                found = finder.search(parse(query), guessing=False).sessions
                assert sorted(one.id for one in found) == sorted(one.session.id for one in holding), query
