"""The checks that need no model. Each gives a reason to let the prompt through, or None."""

import os
import re
from collections.abc import Sequence

from switcher.gate import vocabulary
from switcher.gate.recent import Passage
from switcher.gate.terms import Term, abridged, is_english, terms_in, tokens
from switcher.prompt_markup import is_typed

_ASSENT = frozenset(vocabulary.ASSENT.split())
_MENTION = re.compile(r'(?<!\S)@(?:"([^"\n]+)"|([^\s#]+))')
_LONGEST_CARRIED = 300_000

# The numbers below were chosen with `python -m benchmarks.gate`, on its tuning half.
_RECENT_LENGTH = 30_000
_FOR = {"name": 6, "word": 1, "trade": 0.6}  # What a term weighs if the recent turns have it,
_AGAINST = {"name": 1, "word": 1, "trade": 0.6}  # and if they do not.
_DOUBT = 1  # Weighs against every prompt, so that one shared word alone is not enough.
_LEAST_SHARE, _LEAST_SHARE_IF_LINKED = 0.55, 0.35
_FEW_WORDS, _SHORT = 5, 60  # A prompt that is not short has room to refer to itself.

_ANNOUNCED = re.compile(
    r"\b(?:unrelated|off.topic|something (?:else|(?:\w+ )?different)|switching gears|"
    r"(?:new|different|separate|another|next) (?:task|topic|subject|question|project))\b"
)
_REPLY = re.compile(
    r"(?:yes|yeah|yep|yup|no|nope|nah|but|and|or|hm+|mm+|uh+|ah|wait|agreed|sure|fair|exactly|i meant?)"
    r"(?=[\s,.!])"
)
_LOOKS_BACK = re.compile(
    r"\b(?:still|above|earlier|same (?:for|thing|error|problem)|(?:did|have) you|option \w|"
    r"you(?:'ve| have)? (?:just|said|did|made|added|changed|wrote|removed|mentioned|suggested|missed|broke)|"
    r"your (?:\w+ )?(?:change|fix|suggestion|answer|recommendation)s?)\b"
)
# Early, and with nothing before it to point at: "make it blue", but not "add a button that is blue".
_POINTER = re.compile(
    r"((?:(?!(?:an?|the|my|our|some)\b)[\w']+\W+){0,5}?)(it|that|those|them)\b(?! possible)"
)
_LINK = re.compile(r"\b(?:too|as well|also|instead|then|though|again)\b")


def exemption(text: str) -> str | None:
    """For a prompt that is no request of its own, or that a person did not type."""
    if text.startswith(("/", "!")):
        return "it is a command"
    if not is_typed(text):
        return "no person typed it"
    if all(word in _ASSENT or len(word) == 1 or word.isdigit() for word in tokens(abridged(text).lower())):
        return "it is only an answer or a nudge"
    return None


def cannot_be_carried(text: str, folder: str) -> str | None:
    if len(text) > _LONGEST_CARRIED:
        return f"it is over {_LONGEST_CARRIED:,} characters, too long to carry to another session"
    for quoted, bare in _MENTION.findall(text):
        path = os.path.expanduser((quoted or bare.rstrip(".,;:!?)")).replace("\0", ""))
        # The client attaches these to a typed prompt only. One with a colon is an MCP resource.
        if path and (os.path.exists(os.path.join(folder, path)) or ":" in path or path.startswith("agent-")):
            return "what it mentions with @ could not be carried to another session"
    return None


def continuation(text: str, recent: Sequence[Passage]) -> str | None:
    """For a prompt that plainly carries on from the recent turns, which come newest first."""
    text = abridged(text)
    lowered, own = text.lower().replace("’", "'"), terms_in(text)
    length = len(lowered.split())
    if _ANNOUNCED.search(lowered[:200]):
        return None
    if not is_english(text):
        return _overlap({key: term for key, term in own.items() if term.kind == "name"}, recent, _LEAST_SHARE)
    if length <= _FEW_WORDS and not _has_subject(own):
        return "it names no new subject"
    if found := _REPLY.match(lowered):
        return f'it opens as a reply ("{found[0]}")'
    if length < _SHORT and (words := _reference(lowered)):
        return f'it refers back ("{words}")'
    is_linked = length < _SHORT and _LINK.search(lowered)
    return _overlap(own, recent, _LEAST_SHARE_IF_LINKED if is_linked else _LEAST_SHARE)


def _has_subject(terms: dict[str, Term]) -> bool:
    return any(term.kind != "trade" for term in terms.values())


def _reference(text: str) -> str | None:
    if found := _LOOKS_BACK.search(text):
        return found[0]
    found = _POINTER.match(text)
    return found[2] if found and not terms_in(found[1]) else None


def _overlap(own: dict[str, Term], recent: Sequence[Passage], least: float) -> str | None:
    seen = terms_in("\n".join(abridged(passage.text) for passage in recent)[:_RECENT_LENGTH])
    shared = sorted((term for key, term in own.items() if key in seen), key=lambda term: -_FOR[term.kind])
    weight = sum(_FOR[term.kind] for term in shared)
    against = _DOUBT + sum(_AGAINST[term.kind] for key, term in own.items() if key not in seen)
    if weight < least * (weight + against):
        return None
    return f"it shares {', '.join(term.written for term in shared[:4])} with the recent turns"
