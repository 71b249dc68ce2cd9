"""The earlier session that a prompt plainly belongs to, if there is one."""

import math
from collections.abc import Sequence

from stringzilla import count

from switcher.gate.terms import abridged, terms_in
from switcher.index.document import Document
from switcher.index.folding import fold

_MOST_TERMS = 40
# The numbers below were chosen with `python -m benchmarks.gate`, on its tuning half.
_LEAST_OWNED = 2  # Terms that are used more in that session than in all the others together.
_LEAST_COVERED = 0.5
_MOST_FOR_RUNNER_UP = 0.6
_UNKNOWN = 0.3  # How much a term that no session has counts against them all.


def belongs_to(text: str, documents: Sequence[Document]) -> Document | None:
    terms = terms_in(abridged(text))
    needles = [fold(key) for key, term in terms.items() if term.kind != "trade"][:_MOST_TERMS]
    scores, owned, whole = [0.0] * len(documents), [0] * len(documents), 0.0
    for needle in needles:
        uses = [count(document.body, needle) + count(document.title, needle) for document in documents]
        holders, total = [at for at, number in enumerate(uses) if number], sum(uses)
        # The fewer sessions have a term, the more it says.
        weight = math.log((len(documents) + 1) / max(1, len(holders)))
        whole += weight if holders else weight * _UNKNOWN
        most = max(uses, default=0)
        for at in holders:
            scores[at] += weight * math.log1p(uses[at]) / math.log1p(most)
            owned[at] += uses[at] * 2 > total
    ranked = sorted(range(len(documents)), key=lambda at: -scores[at])
    if not ranked or owned[best := ranked[0]] < _LEAST_OWNED or scores[best] < _LEAST_COVERED * whole:
        return None
    is_alone = all(scores[at] <= _MOST_FOR_RUNNER_UP * scores[best] for at in ranked[1:2])
    return documents[best] if is_alone else None
