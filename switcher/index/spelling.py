"""Near spellings of a word, among the words that the sessions hold."""

from collections import defaultdict

_SHORTEST, _TWO_SLIPS_FROM, _LONGEST = 4, 9, 32
_MOST_SPELLINGS = 4
_LETTERS_ONLY = bytes(byte if byte > 127 or chr(byte).isalpha() else 32 for byte in range(256))


class Vocabulary:
    """It only grows. A word whose session is gone does no harm: looking for it finds nothing."""

    def __init__(self) -> None:
        self._by_length: defaultdict[int, list[str]] = defaultdict(list)
        self._seen: set[str] = set()

    def learn(self, folded: bytes) -> None:
        for word in set(folded.translate(_LETTERS_ONLY).decode(errors="ignore").split()) - self._seen:
            if _SHORTEST - 1 <= len(word) <= _LONGEST:
                self._seen.add(word)
                self._by_length[len(word)].append(word)

    def near(self, needle: bytes) -> list[bytes]:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        word = needle.decode()
        # A digit or a dash makes it an identifier, where a near miss is another thing altogether.
        if len(word) < _SHORTEST or not word.isalpha():
            return []
        slips = 2 if len(word) >= _TWO_SLIPS_FROM else 1
        matches = [
            (distance, abs(length - len(word)), match)
            for length in range(len(word) - slips, len(word) + slips + 1)
            for match, distance, _ in process.extract(
                word, self._by_length.get(length, []), scorer=OSA.distance, score_cutoff=slips, limit=None
            )
            if distance
        ]
        matches.sort()
        return [
            match.encode() for distance, _, match in matches[:_MOST_SPELLINGS] if distance == matches[0][0]
        ]
