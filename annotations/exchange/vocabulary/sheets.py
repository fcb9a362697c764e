"""The vocabulary as a sheet, with one term to a row."""

from pathlib import Path
from typing import IO

from django.utils.translation import gettext as _

from annotations.collection.models import PaintingTag, Tag
from annotations.collection.terms import Term
from annotations.collection.vocabulary import painting_counts
from annotations.core.errors import Refusal
from annotations.core.text import one_line
from annotations.exchange.columns import heading_key
from annotations.exchange.formats import delimited
from annotations.exchange.formats.grids import read_grid
from annotations.exchange.formats.lists import joined, joined_terms, parted, parted_terms
from annotations.exchange.vocabulary.listing import Item, Listing
from ml.text import fold

# Of two headings for one column, the first here wins.
_HEADINGS = {
    "label": "label, prefLabel, skos:prefLabel, preferred label, preferred term, term, tag, keyword, subject, "
    "labels, terms, tags, keywords, subjects, name",
    "synonyms": "synonyms, synonym, altLabel, altLabels, skos:altLabel, alternative labels, variants, used for",
    "uri": "uri, concept uri, vocabulary uri, aat uri, aat url, url, iri, link",
    "other_uris": "other uris",
    "paintings": "paintings",  # in a download, for people to read
}
_KEYS = {name: [heading_key(heading) for heading in headings.split(",")] for name, headings in _HEADINGS.items()}


def read_terms(path: Path) -> Listing:
    grid = read_grid(path, lambda headings: len(found) if "label" in (found := _columns(headings)) else 0)
    columns = _columns(grid.headings)
    if "label" not in columns:
        raise Refusal(_("%(file)s has no column headed “label”. Write that above its terms.") % {"file": path.name})
    items = [_item(number, cells, columns, len(grid.headings)) for number, cells in grid.rows]
    read = {position for positions in columns.values() for position in positions}
    if unread := [heading for position, heading in enumerate(grid.headings) if heading and position not in read]:
        grid.notes.append(_("These columns were not read: %(headings)s.") % {"headings": ", ".join(unread)})
    if len(columns["label"]) > 1:
        about = {"file": path.name, "heading": grid.headings[columns["label"][0]]}
        raise Refusal(_("%(file)s has two columns headed “%(heading)s”.") % about)
    return Listing(items, grid.notes)


def write_terms(file: IO[bytes]) -> None:
    counts = painting_counts(PaintingTag.objects.all())
    rows = (
        {
            "label": joined([tag.label]),
            "synonyms": joined_terms(tag.synonyms),
            "uri": joined([tag.uri]),
            "other_uris": joined(tag.other_uris),
            "paintings": str(counts[tag.pk]),
        }
        for tag in sorted(Tag.objects.in_use(), key=lambda tag: fold(tag.label))
    )
    delimited.write(file, list(_HEADINGS), rows)


def _columns(headings: list[str]) -> dict[str, list[int]]:
    """Positions by name. Thesaurus editors repeat a heading for each further synonym."""
    keys = [heading_key(heading) for heading in headings]
    best = {name: next((key for key in known if key in keys), None) for name, known in _KEYS.items()}
    return {name: [position for position, key in enumerate(keys) if key == best[name]] for name in best if best[name]}


def _item(number: int, cells: list[str], columns: dict[str, list[int]], width: int) -> Item:
    def values(name: str) -> list[str]:
        texts = [cells[position] for position in columns.get(name, ())]
        if name == "synonyms":
            parts = [part for text in texts for line in text.splitlines() for part in parted_terms(line)]
        else:
            parts = [part for text in texts for part in parted(text)]
        return list(filter(None, map(one_line, parts)))

    labels = values("label")
    uri, *other_uris = values("uri") + values("other_uris") or [""]
    problem = ""
    if len(cells) > width:
        problem = _("It has more cells than there are headings. Is a separator outside quotation marks?")
    elif len(labels) > 1:
        problem = _("It has several labels. Give each term a row, or put the others under “synonyms”.")
    term = Term("|".join(labels), values("synonyms"), uri, other_uris)
    return Item(_("row %(number)s") % {"number": number}, term, problem)
