"""What the engine may say as it stands: the known titles and their parts, less those that would be false."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import regex

from ml.progress import Progress
from ml.text import fold
from ml.titles.default.archive import Archive
from ml.titles.default.grammar import LONGEST, Grammar
from ml.titles.default.ngrams import Phrase
from ml.titles.faults import is_malformed
from ml.titles.house_style import HouseStyle
from ml.titles.language import tokens
from ml.titles.sitters import names_sitter

COMMON = 3  # a word or title that is used so often is taken for no name

# Facts about one object, which its look-alike does not share.
_PARTICULARS = regex.compile(
    r"\d|\b(?:(?=\w\w)x{0,3}(?:ix|iv|v?i{1,3}|x)|details?|fragment|verso|recto|copy|replica|version|aka|known as|called"
    r"|formerly|unfinished|attributed|aged|at the age|state|homage|(?:left|right|central) (?:wing|panel)"
    r"|(?:study|studies|sketch|design|cartoon) (?:for|to) (?!an? )\w+)\b"
)
_STRAY_LETTER = regex.compile(r"(?![dlsé])\p{Latin}")  # an initial, or what is left of a word that lost its accent
_ONE_ARTISTS = regex.compile(r"\b(?:series|illustrations? (?:for|to)|album|cycle)\b")


@dataclass
class Saying:
    text: str  # as its source has it; the house style dresses it
    sources: list[int] = field(default_factory=list)  # the rows of the precedents that it is, or is part of
    is_whole: bool = False
    has_name: bool = False  # so it suits no picture of people, and few by other artists


def sayings_of(archive: Archive, shows_people: Sequence[bool], style: HouseStyle, progress: Progress) -> list[Saying]:
    """`shows_people` speaks for the catalogued works."""
    censor = _Censor(archive, style)
    titles = archive.precedents.titles
    # The lexicon's titles are spelt with care, and the names in them are nobody's sitters.
    stock = dict(zip(archive.phrases[archive.works :], titles[archive.works :], strict=True))
    found = {phrase: Saying(title) for phrase, title in stock.items() if not is_malformed(title)}
    for row, (whole, title) in enumerate(zip(archive.phrases, titles, strict=True)):
        progress("Sorting the collection's phrases", row + 1, len(titles))
        texts = {part: " ".join(part) for part in censor.grammar.parts(title)} | {whole: title}
        for phrase, text in texts.items():
            if phrase not in stock:
                if censor.is_unfit(text):
                    continue
                # A name may be a place's only if it was found on a picture without people.
                has_name = censor.has_name(phrase)
                if has_name and (row >= archive.works or shows_people[row] or censor.is_run_on(phrase, text)):
                    continue
                saying = found.setdefault(phrase, Saying(text, has_name=has_name))
                if saying.text.islower():
                    saying.text = regex.sub(r"(?<=\w)-(?=\w)", " ", text) if style.title_case else text
            if phrase in found:
                found[phrase].sources.append(row)
                found[phrase].is_whole |= phrase == whole
    return list(found.values())


class _Censor:
    def __init__(self, archive: Archive, style: HouseStyle) -> None:
        self.grammar = Grammar(archive.phrases, style)
        self._style = style
        self._uses = Counter(word for phrase in archive.phrases for word in set(phrase))
        self._repeats = Counter(archive.phrases[: archive.works])
        self._stock_words = {word for phrase in archive.phrases[archive.works :] for word in phrase}
        self._artists = {name for artist in archive.precedents.artists for name in artist.split() if len(name) > 3}
        self.is_unfit = cache(self._is_unfit)
        self.has_name = cache(self._has_name)

    def is_run_on(self, phrase: Phrase, text: str) -> bool:
        """From a file name, with its commas lost or nothing but strange words: "the seine at lavacourt winter"."""
        kinds = [None if word in self.grammar.function_words else self.grammar.is_name(word) for word in phrase]
        has_seam = any({*pair} == {True, False} for pair in pairwise(kinds))
        return (
            ((has_seam and len(phrase) > 2) or all(kinds))
            and self._style.title_case
            and text == " ".join(phrase)
            and self._repeats[phrase] < 2
        )

    def _is_unfit(self, text: str) -> bool:
        phrase = tokens(text)
        return (
            len(phrase) > LONGEST
            or is_malformed(text)
            or "?" in text  # a doubt, or a letter lost in an export
            or bool(_PARTICULARS.search(" ".join(phrase)))
            or any(_STRAY_LETTER.fullmatch(word) and word not in self.grammar.function_words for word in phrase)
            or (names_sitter(text, self._style, shows_people=False) and not self._is_plainly_shared(tuple(phrase)))
        )

    def _has_name(self, phrase: Phrase) -> bool:
        if self._is_plainly_shared(phrase):
            return False
        unusual = [word for word in phrase if word not in self._stock_words]
        if any(fold(word) in self._artists for word in unusual) or _ONE_ARTISTS.search(" ".join(phrase)):
            return True
        # Some names are ordinary words too. In English capitals do not tell, but rarity does: "Carter Brown".
        rare = [word for word in unusual if self._uses[word] < COMMON]
        telling = [word for word in phrase if word not in self.grammar.function_words]
        if self._style.title_case and rare and (rare[:1] == telling[:1] or len(telling) == len(phrase)):
            return True
        return names_sitter(" ".join(phrase), self._style)

    def _is_plainly_shared(self, phrase: Phrase) -> bool:
        """With no dictionary every word may be a name. A title that several works bear is taken for none."""
        return not self._style.language and self._repeats[phrase] >= COMMON
