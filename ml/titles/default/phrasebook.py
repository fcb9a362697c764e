"""What the engine may say as it stands: the known titles and their parts, less those that would be false."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import regex

from ml.progress import Progress
from ml.titles.default.grammar import LONGEST, Grammar
from ml.titles.default.ngrams import Phrase
from ml.titles.faults import is_malformed
from ml.titles.house_style import HouseStyle
from ml.titles.language import tokens
from ml.titles.sitters import names_sitter

# Facts about one object, which its look-alike does not share.
_PARTICULARS = regex.compile(
    r"\d|\b(?:(?=\w\w)x{0,3}(?:ix|iv|v?i{1,3}|x)|details?|fragment|verso|recto|copy|replica|version"
    r"|aka|known as|called|formerly|unfinished|attributed|aged?|state|plate no|museum|homage|(?:left|right|central) "
    r"(?:wing|panel)|(?:study|sketch|design|cartoon) (?:for|to) (?!an? ))\b"
)
_STRAY_LETTER = regex.compile(r"(?![dlsé])\p{Latin}")  # an initial, or what is left of a word that lost its accent
_ARTISTS_OWN = regex.compile(r"\b(?:series|illustrations? (?:for|to)|from the|album|cycle)\b")


@dataclass
class Saying:
    text: str  # as its source has it; the house style dresses it
    sources: list[int] = field(default_factory=list)  # the rows of the precedents that it is, or is part of
    is_whole: bool = False
    has_name: bool = False  # so it suits no picture of people, and few by other artists


def sayings_of(
    titles: Sequence[str], shows_people: Sequence[bool], style: HouseStyle, progress: Progress
) -> list[Saying]:
    """`titles` are those of the catalogued works, for which `shows_people` speaks, and then the lexicon's."""
    grammar = Grammar([tuple(tokens(title)) for title in titles], style)
    works = len(shows_people)
    uses = Counter(word for title in titles for word in set(tokens(title)))
    repeats = Counter(tuple(tokens(title)) for title in titles[:works])
    found: dict[Phrase, Saying] = {}
    verdicts: dict[Phrase, tuple[bool, bool]] = {}

    def judge(phrase: Phrase, text: str) -> tuple[bool, bool]:
        """Whether it is fit for any picture at all, and whether it holds a name."""
        plain = " ".join(phrase)
        if (
            len(phrase) > LONGEST
            or is_malformed(text)
            or _PARTICULARS.search(plain)
            or any(_STRAY_LETTER.fullmatch(word) and not grammar.is_function(word) for word in phrase)
            or names_sitter(text, style, shows_people=False)
        ):
            return False, False
        # With no dictionary every word may be a name, but not a title that several works bear.
        if not style.language and repeats[phrase] >= 3:
            return True, False
        # Where all words have capitals, "Carter Brown" shows itself only by its rare words and lack of grammar.
        is_odd = (
            style.title_case and min(map(uses.__getitem__, phrase)) < 3 and not any(map(grammar.is_function, phrase))
        )
        return True, is_odd or bool(_ARTISTS_OWN.search(plain)) or names_sitter(text, style)

    # The lexicon first: its titles are spelt with care, and the names in them are nobody's sitters.
    for row in range(works, len(titles)):
        phrase = tuple(tokens(titles[row]))
        if not is_malformed(titles[row]):
            verdicts[phrase] = True, False
            found.setdefault(phrase, Saying(titles[row]))
    for row, title in enumerate(titles):
        progress("Sorting the collection's phrases", row + 1, len(titles))
        whole = tuple(tokens(title))
        for phrase, text in ({part: " ".join(part) for part in grammar.parts(title)} | {whole: title}).items():
            if phrase not in verdicts:
                verdicts[phrase] = judge(phrase, text)
            is_fit, has_name = verdicts[phrase]
            if not is_fit or (has_name and (row >= works or shows_people[row])) or is_malformed(text):
                continue
            saying = found.setdefault(phrase, Saying(text, has_name=has_name))
            saying.sources.append(row)
            saying.is_whole |= phrase == whole
            if saying.text.islower():
                saying.text = text
    return list(found.values())
