"""The concepts of a SKOS or SKOS-XL file, in one language."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from django.utils.translation import get_language
from django.utils.translation import gettext as _

from annotations.collection.terms import Term
from annotations.core.errors import Refusal
from annotations.core.text import one_line
from annotations.exchange.vocabulary.listing import Item, Listing

if TYPE_CHECKING:
    from annotations.exchange.vocabulary.rdf import Concept, Labels

SYNTAXES = {
    **dict.fromkeys([".rdf", ".xml", ".owl", ".skos"], "xml"),
    **dict.fromkeys([".ttl", ".n3"], "turtle"),  # the rest of N3 has no place in a vocabulary
    ".nt": "nt",
    **dict.fromkeys([".jsonld", ".json"], "json-ld"),
}


def read_concepts(path: Path, language: str) -> Listing:
    """Without a `language`, in the site's if the file has it, and otherwise in the file's commonest."""
    from annotations.exchange.vocabulary.rdf import concepts  # rdflib is slow to import

    found = concepts(path, SYNTAXES[path.suffix.lower()])
    if not found:
        raise Refusal(_("%(file)s has no SKOS concepts: nothing in it has a skos:prefLabel.") % {"file": path.name})
    counts = Counter(_base(code) for concept in found for code, _text in concept.preferred if code)
    language = _chosen(language.lower(), counts, path)
    listing = Listing([_item(concept, language) for concept in found])
    if len(counts) > 1:
        note = _("The labels were read in “%(language)s”. The file has: %(languages)s.")
        listing.notes.append(note % {"language": language, "languages": ", ".join(sorted(counts))})
    if not all(item.term.uri for item in listing.items):
        listing.notes.append(_("Concepts whose identifier is no web address were given no URI."))
    return listing


def _chosen(language: str, counts: Counter[str], path: Path) -> str:
    if not language:
        own = _base(get_language() or "")
        return own if own in counts or not counts else counts.most_common(1)[0][0]
    if counts and _base(language) not in counts:
        raise Refusal(
            _("%(file)s has no labels in “%(language)s”. It has: %(languages)s.")
            % {"file": path.name, "language": language, "languages": ", ".join(sorted(counts))}
        )
    return language


def _item(concept: "Concept", language: str) -> Item:
    uri = concept.identifier if concept.identifier.startswith(("http://", "https://")) else ""
    label, *others = _in(language, concept.preferred) or [""]
    problem = _("It is marked as deprecated.") if concept.is_deprecated else ""
    if not label and concept.preferred:
        label, problem = min(concept.preferred)[1], _("It has no label in “%(language)s”.") % {"language": language}
    return Item(uri, Term(label, others + _in(language, concept.alternative), uri), problem)


def _in(language: str, labels: "Labels") -> list[str]:
    """The very language first, then the plain form of it, its other regions, and labels without one."""
    base = _base(language)
    fitting = [(code, one_line(text)) for code, text in labels if _base(code) in (base, "")]
    fitting.sort(key=lambda label: (label[0] != language, label[0] != base, not label[0], label))
    return [text for _code, text in fitting if text]


def _base(code: str) -> str:
    return code.partition("-")[0]
