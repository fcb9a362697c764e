"""What catalogues put in the title field that is no title: placeholders and serial numbers."""

import re

import regex

from ml.text import words


def _phrases(listed: str) -> frozenset[str]:
    return frozenset(" ".join(words(phrase)) for phrase in listed.split(","))


# These say that there is no title, whatever follows them: "Untitled (Boats)".
UNTITLED = _phrases(
    """
    untitled, not titled, no title, without title, without a title, unknown title, title unknown, title not known,
    title not given, title missing, title pending, not detected, not identified,
    sans titre, titre inconnu, ohne titel, unbetitelt, titel unbekannt, zonder titel, geen titel, titel onbekend,
    senza titolo, titolo sconosciuto, sin título, título desconocido, sem título, título desconhecido, sense títol,
    fără titlu, utan titel, uden titel, uten tittel, án titils, nimetön, pealkirjata, bez nosaukuma, be pavadinimo,
    bez tytułu, bez názvu, bez naziva, bez naslova, brez naslova, cím nélkül, isimsiz, başlıksız, χωρίς τίτλο, άτιτλο,
    без названия, название неизвестно, без назви, без назвы, без заглавие, без наслова, без назива,
    ללא כותרת, بدون عنوان, بلا عنوان, शीर्षकहीन, tanpa judul, không đề, 無題, 无题, 題名不詳, 題不詳, 무제
    """
)
# These say so only when they stand alone: "Unknown Woman" is a title.
_EMPTY = _phrases(
    """
    unknown, unidentified, unnamed, not known, none, null, n/a, tbd, tbc, title, no name, o.T., s.t., s/t, z.t.,
    inconnu, unbekannt, onbekend, sconosciuto, desconocido, desconhecido, неизвестно, б/н, 不明, 不詳,
    no, nr, n, num, number, img, image, dsc, dscn, scan
    """
)
_NUMBERING = re.compile(r"\d+|\b(?:jpe?g|png|tiff?|webp)$")
_SERIAL = regex.compile(
    r"""
    (?: [\s,.:;_–-]+ (?<!\b(?:of|aged?|at)\s) \d{1,3}                         # but not "at the Age of 63"
      | [\s,.:;–-]* (?:\b(?:no|nr|n|number|num)\b\.?|\bn[°º]|[#№]) \s* \d+[a-z]?
      | \s* [(\[] (?:(?:no|nr)\.?\s*)? \d{1,3} [)\]]
      | (?<=[\p{Han}\p{Hiragana}\p{Katakana}]) \d{1,3}
    )+ \.? $
    """,
    regex.VERBOSE | regex.IGNORECASE,
)


def is_placeholder(title: str) -> bool:
    """True of "Untitled 5", "[title not known]", "Sans titre", "No. 12", "IMG_0042" and the like."""
    rest = " ".join(_NUMBERING.sub(" ", " ".join(words(title))).split())
    return not rest or rest in _EMPTY or any(f"{rest} ".startswith(f"{phrase} ") for phrase in UNTITLED)


def without_serial(title: str) -> str:
    """Drops the number that ends "Water Lilies 2" or "Study No. 5". Years stay, and so does the "V" of Charles V."""
    title = " ".join(title.split())
    return _SERIAL.sub("", title) or title
