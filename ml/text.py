"""One spelling for comparing text, whatever its case, accents and punctuation."""

import re
import unicodedata

import regex

# Only the accents of Latin, Greek and Cyrillic: in other scripts a combining mark makes another letter.
_ACCENTS = re.compile("[\u0300-\u036f]")
_UNDECOMPOSED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_WORD = regex.compile(r"[\p{L}\p{N}][\p{L}\p{N}\p{M}]*")  # `re` would end a word at every Indic vowel sign
_ASCII_WORDS = {code: chr(code).lower() if chr(code).isalnum() else " " for code in range(128)}


def fold(text: str) -> str:
    """Lower case without accents, and single spaces: "Café  Noir" is "cafe noir"."""
    if text.isascii():
        return " ".join(text.lower().split())
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return " ".join(unicodedata.normalize("NFC", bare).translate(_UNDECOMPOSED).split())


def words(text: str) -> list[str]:
    if text.isascii():  # several times as quick
        return text.translate(_ASCII_WORDS).split()
    return _WORD.findall(fold(text))


def label_key(label: str) -> str:
    """Equal for labels that differ only in case, spacing or hyphens.

    Accents count, since they tell words apart: Portuguese "maçã" is an apple and "maca" a stretcher.
    """
    lowered = unicodedata.normalize("NFKC", label).casefold()
    return " ".join(re.sub(r"[-_]", " ", lowered).split()) or lowered
