"""The words that the sessions hold: which sessions have a rare one, and which are near in spelling."""

from collections import defaultdict

_SHORTEST, _TWO_SLIPS_FROM, _LONGEST = 4, 9, 32
_MOST_SPELLINGS = 4
_MOST_HOLDERS, _MOST_WORDS_TO_LOOK_UP, _SHORTEST_TO_LOOK_UP = 16, 200, 3
_LETTERS_ONLY = bytes(byte if byte > 127 or chr(byte).isalpha() else 32 for byte in range(256))


def could_be_misspelt(needle: bytes) -> bool:
    """A digit or a dash makes it an identifier, where a near miss is another thing altogether."""
    return len(word := needle.decode()) >= _SHORTEST and word.isalpha()


class Vocabulary:
    """It only grows. A word whose session is gone does no harm: looking for it finds nothing."""

    def __init__(self) -> None:
        self._by_length: defaultdict[int, list[str]] = defaultdict(list)
        self._holders: dict[str, tuple[str, ...]] = {}  # Of the rare words.
        self._common: set[str] = set()
        self._all = bytearray(b" ")

    def learn(self, holder: str, folded: bytes) -> None:
        holders, own, new = self._holders, (holder,), []
        for word in set(folded.translate(_LETTERS_ONLY).decode(errors="ignore").split(" ")) - self._common:
            if (others := holders.get(word)) is None:
                holders[word] = own
                new.append(word)
            elif len(others) == _MOST_HOLDERS:
                self._common.add(word)
                del holders[word]
            elif holder not in others:
                holders[word] = others + own
        self._all += " ".join([*new, ""]).encode()
        for word in new:
            if _SHORTEST - 1 <= len(word) <= _LONGEST:
                self._by_length[len(word)].append(word)

    def holders(self, needle: bytes) -> set[str] | None:
        """All that may hold the needle, among those learned. None if that is too many to be of use."""
        for letters in sorted(needle.translate(_LETTERS_ONLY).split(), key=len, reverse=True):
            if len(letters) >= _SHORTEST_TO_LOOK_UP and (found := self._holders_of(letters)) is not None:
                return found
        return None

    def _holders_of(self, letters: bytes) -> set[str] | None:
        found, words, end = set[str](), self._all, 0
        for _ in range(_MOST_WORDS_TO_LOOK_UP):
            if (at := words.find(letters, end)) < 0:
                return found
            start, end = words.rfind(b" ", 0, at) + 1, words.find(b" ", at)
            if (holders := self._holders.get(words[start:end].decode())) is None:
                break
            found.update(holders)
        return None

    def near(self, needle: bytes) -> list[bytes]:
        if not could_be_misspelt(needle):
            return []
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        word = needle.decode()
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
