"""The earlier session that a prompt plainly belongs to, if there is one."""

import math
from collections.abc import Sequence

from switcher.gate.terms import abridged, terms_in
from switcher.index.folding import fold
from switcher.index.search import Document

_MOST_TERMS = 40
_LEAST_RARE = 2  # Terms that hardly any other session has.
_LEAST_COVERED = 0.75
_MOST_FOR_RUNNER_UP = 0.6


def belongs_to(text: str, documents: Sequence[Document]) -> Document | None:
    terms = terms_in(abridged(text))
    needles = [fold(key) for key, term in terms.items() if term.kind != "trade"][:_MOST_TERMS]
    scores, rare, whole = [0.0] * len(documents), [0] * len(documents), 0.0
    for needle in needles:
        holders = [at for at, document in enumerate(documents) if document.holds(needle)]
        # The fewer sessions have a term, the more it says. One that none has speaks against them all.
        weight = math.log((len(documents) + 1) / max(1, len(holders)))
        whole += weight
        for at in holders:
            scores[at] += weight
            rare[at] += len(holders) <= max(1, len(documents) // 50)
    ranked = sorted(range(len(documents)), key=lambda at: -scores[at])
    if not ranked or rare[best := ranked[0]] < _LEAST_RARE or scores[best] < _LEAST_COVERED * whole:
        return None
    is_alone = all(scores[at] <= _MOST_FOR_RUNNER_UP * scores[best] for at in ranked[1:2])
    return documents[best] if is_alone else None
