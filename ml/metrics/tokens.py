"""The words that the metrics count. Accents tell words apart; case and punctuation do not."""

import re
import unicodedata
from collections.abc import Sequence

import regex

Tokens = tuple[str, ...]

_ASCII_TOKEN = re.compile("[a-z0-9]+")  # the same as `_TOKEN` on such text, in a fraction of the time
_LETTER = r"[\p{L}\p{N}]"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"  # each character is a token
_MARKS = r"(?:(?<![\p{Latin}\p{Common}])\p{M}+)?"  # outside Latin, a combining mark may be a vowel within the word
_TOKEN = regex.compile(f"[{_LETTER}&&{_UNSPACED}]{_MARKS}|(?:[{_LETTER}--{_UNSPACED}]{_MARKS})+", regex.VERSION1)


def tokenise(title: str) -> Tokens:
    text = unicodedata.normalize("NFKC", title).casefold()
    return tuple((_ASCII_TOKEN if text.isascii() else _TOKEN).findall(text))


def distinct_share(titles: Sequence[str]) -> float:
    """How many different titles there are in a hundred."""
    return 100 * len(set(map(tokenise, titles))) / max(1, len(titles))


def mean_length(titles: Sequence[str]) -> float:
    """In tokens."""
    return sum(len(tokenise(title)) for title in titles) / max(1, len(titles))
