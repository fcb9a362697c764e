"""How a set of lemmas is said in the sentences that hold it: "Virgin and Child" for "child" and "virgin"."""

from collections import Counter
from collections.abc import Iterator, Sequence

import regex

from ml.tags.mining.sampling import spread
from ml.tags.mining.sentences import WORD, Sentence

MOST_LINKING_WORDS = 2  # "Adoration of the Magi"
SENTENCES_READ = 200
SELDOM = 0.2
_PUNCTUATION = regex.compile(r"[^\p{L}\p{M} '’.-]")  # a full stop inside a sentence ends an abbreviation


def phrase_for(lemmas: frozenset[str], sentences: Sequence[Sentence]) -> tuple[str, float]:
    """The commonest wording, and the share of the sentences in which the words stand together.

    Words that seldom do are listed with commas.
    """
    read = spread(sentences, SENTENCES_READ)
    found = [phrases for sentence in read if (phrases := list(_wordings(lemmas, sentence)))]
    together = len(found) / len(read)
    if together < SELDOM:
        return listed(lemmas, sentences), together
    wordings: Counter[str] = Counter()
    for phrases in found:
        for phrase, opens_sentence in phrases:
            # The capital that opens a sentence says nothing about the word.
            wordings[phrase] += 1 if opens_sentence else 100
    return wordings.most_common(1)[0][0], together


def listed(lemmas: frozenset[str], sentences: Sequence[Sentence]) -> str:
    in_order = sorted(lemmas, key=sentences[0].lemmas.index)
    return ", ".join(phrase_for(frozenset([lemma]), sentences[:20])[0] for lemma in in_order)


def spans(lemmas: frozenset[str], sentence: Sentence) -> Iterator[tuple[int, int]]:
    """Where in the text all of the words stand together, with no more than a few function words between them."""
    words = list(WORD.finditer(sentence.text))
    linking = sentence.language.function_words
    longest = len(lemmas) + (MOST_LINKING_WORDS if lemmas.isdisjoint(linking) else 0)
    for first in (position for position, lemma in enumerate(sentence.lemmas) if lemma in lemmas):
        missing = set(lemmas)
        for last, lemma in enumerate(sentence.lemmas[first : first + longest], first):
            if lemma not in missing and lemma not in linking:
                break
            missing.discard(lemma)
            if not missing:
                start, end = words[first].start(), words[last].end()
                if not _PUNCTUATION.search(sentence.text, start, end):
                    yield start, end
                break


def _wordings(lemmas: frozenset[str], sentence: Sentence) -> Iterator[tuple[str, bool]]:
    return ((sentence.text[start:end], start == 0) for start, end in spans(lemmas, sentence))
