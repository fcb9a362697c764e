"""Descriptions as sentences of lemmas. Each sentence is one transaction."""

import html
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import regex

from ml.progress import Progress, no_progress
from ml.tags.mining.languages import Language, languages, lemma_of

# Neither the "th" of "17th" nor the "s" of "Mary's".
WORD = regex.compile(r"(?<![\p{L}\p{M}\p{N}])(?!(?<=['’])s\b)\p{L}[\p{L}\p{M}]*+(?!\p{N})")
_UNSEEN = regex.compile(r"<(script|style)\b[^<>]*>[^<]*</\1>|<!--[^<>]*-->|https?://[^\s<>\"]+|\xad", regex.IGNORECASE)
_BLOCK_TAG = regex.compile(r"</?(?:p|div|br|li|h\d|tr|td|blockquote)\b[^<>]*>", regex.IGNORECASE)
_TAG = regex.compile(r"</?[a-zA-Z][^<>]*>")
_LOST_SPACE = regex.compile(r"(?<=[\p{Ll}\d)]{2}[.!?])(?=\p{Lu})")  # as exports leave it between paragraphs


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    language: Language
    lemmas: tuple[str, ...]  # one for each match of `WORD` in the text

    def items(self, with_stop_words: bool = True) -> set[str]:
        return set(self.lemmas) if with_stop_words else set(self.lemmas) - self.language.function_words


Description = Sequence[Sentence]


def read(texts: Sequence[str], language: str = "", progress: Progress = no_progress) -> list[Description]:
    """Without a language's code, each text is read in the language whose function words it uses most."""
    plain = [_plain(text) for text in texts]
    spoken = [languages()[language]] * len(plain) if language else _languages_of(plain)
    descriptions: list[Description] = []
    for text, its_language in zip(plain, spoken, strict=True):
        descriptions.append(_sentences(text, its_language))
        progress("Reading descriptions", len(descriptions), len(plain))
    return descriptions


def _plain(text: str) -> str:
    text = _BLOCK_TAG.sub("\n\n", _UNSEEN.sub("", html.unescape(text)))
    return _LOST_SPACE.sub(" ", unicodedata.normalize("NFC", html.unescape(_TAG.sub("", text))))


def _languages_of(texts: Sequence[str]) -> list[Language]:
    known = list(languages().values())
    overall: Counter[Language] = Counter()
    evidence = []
    for text in texts:
        words = WORD.findall(text[:1000].lower())
        evidence.append({language: sum(map(language.function_words.__contains__, words)) for language in known})
        overall.update(evidence[-1])
    # A short text says little, so the collection's main language has a head start.
    main = max(known, key=overall.__getitem__)
    return [max(known, key=lambda language: hits[language] + 1.5 * (language is main)) for hits in evidence]


def _sentences(text: str, language: Language) -> list[Sentence]:
    from simplemma import split_sentences

    sentences = []
    for sentence in split_sentences(text, language.code):
        words = WORD.findall(sentence)
        lemmas = tuple(
            language.lemmas[word] if word in language.lemmas and following.istitle() else lemma_of(word, language)
            for word, following in zip_longest(words, words[1:], fillvalue="")
        )
        if lemmas:
            sentences.append(Sentence(" ".join(sentence.split()), language, lemmas))
    return sentences
