"""Where descriptions use a phrase, and whether they use it as the name of something."""

from collections.abc import Iterator
from dataclasses import dataclass

import regex

from ml.tags.mining.itemsets import Concordance
from ml.tags.mining.phrases import spans
from ml.tags.mining.sentences import Sentence

CONTEXT = 120  # characters on either side, in a quotation
_WORD_BEFORE = regex.compile(r"(?r)(?P<word>[\p{L}\p{M}]+)\.?(?P<joint>[ -])")  # matches backwards
_WORD_AFTER = regex.compile(r"\.?(?P<joint>[ -])(?P<word>[\p{L}\p{M}]+)")

Quotation = tuple[str, str, str]  # what comes before the phrase, the phrase, and what follows


@dataclass(frozen=True)
class Mention:
    description: int
    sentence: Sentence
    start: int
    end: int

    @property
    def quotation(self) -> Quotation:
        text = self.sentence.text
        before, after = text[: self.start], text[self.end :]
        if len(before) > CONTEXT:
            before = "…" + before[-CONTEXT:].partition(" ")[2]
        if len(after) > CONTEXT:
            after = after[:CONTEXT].rpartition(" ")[0] + "…"
        return before, text[self.start : self.end], after

    @property
    def stands_alone(self) -> bool:
        """Not so a part of a name or compound ("St", "self"), nor a word that qualifies the next ("Venetian")."""
        text, language = self.sentence.text, self.sentence.language
        before, after = _WORD_BEFORE.match(text, 0, self.start), _WORD_AFTER.match(text, self.end)
        for neighbour in filter(None, (before, after)):
            if neighbour["word"].lower() in language.function_words:
                continue
            is_in_name = neighbour["word"].istitle() and text[self.start].isupper() and neighbour.start() > 0
            if is_in_name or neighbour["joint"] == "-" or (neighbour is after and language.modifiers_come_first):
                return False
        return True


def mentions(lemmas: frozenset[str], concordance: Concordance) -> Iterator[Mention]:
    for position in concordance.positions(lemmas):
        sentence = concordance.sentences[position]
        for start, end in spans(lemmas, sentence):
            yield Mention(int(concordance.owners[position]), sentence, start, end)
