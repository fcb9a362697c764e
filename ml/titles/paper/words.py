"""The words that the network can write, and their numbers."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from ml.text import fold
from ml.titles.language import ANY_FUNCTION_WORD, SAINT, tokens

PAD, START, END, UNKNOWN = range(4)
FIRST_WORD = 4
MAX_WORDS = 10
MIN_VOCABULARY = 200  # a small collection keeps even the words that it used only once

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー]"  # written one character at a time
_PIECE = regex.compile(f"{_UNSPACED}|(?:(?!{_UNSPACED}).)+")
_FALSE_SPACE = regex.compile(f"(?<={_UNSPACED}) | (?={_UNSPACED})")


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._numbers = {word: number for number, word in enumerate(words, FIRST_WORD)}

    @classmethod
    def learn(cls, titles: Iterable[str]) -> "Vocabulary":
        commonest = Counter(word for title in titles for word in _pieces(title)).most_common()
        return cls([word for rank, (word, count) in enumerate(commonest) if count > 1 or rank < MIN_VOCABULARY])

    def __len__(self) -> int:
        return FIRST_WORD + len(self.words)

    def encode(self, title: str) -> list[int]:
        """Padded to `MAX_WORDS` + 2. A longer title is cut, and has no end."""
        numbers = [START, *(self._numbers.get(word, UNKNOWN) for word in _pieces(title)), END]
        return (numbers + [PAD] * MAX_WORDS)[: MAX_WORDS + 2]

    def decode(self, numbers: Iterable[int]) -> str:
        return _FALSE_SPACE.sub("", " ".join(self.words[n - FIRST_WORD] for n in numbers if n >= FIRST_WORD))

    def repeatable(self) -> list[bool]:
        """For each number, whether a title may have it twice."""
        return [False] * FIRST_WORD + [fold(word) in ANY_FUNCTION_WORD or fold(word) in SAINT for word in self.words]


def _pieces(title: str) -> list[str]:
    return [piece for word in tokens(title) for piece in _PIECE.findall(word)]
