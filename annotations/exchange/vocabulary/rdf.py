"""Parses RDF with rdflib, and lets no file make it open another or reach the network."""

import codecs
import io
import json
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from xml.sax import ContentHandler

from defusedxml import ExternalReferenceForbidden, sax
from django.utils.translation import gettext as _
from rdflib import OWL, RDF, SKOS, Graph, Literal, Namespace
from rdflib.plugins.stores.memory import Memory
from rdflib.term import Node

from annotations.core.errors import Refusal
from annotations.core.text import one_line

XL = Namespace("http://www.w3.org/2008/05/skos-xl#")
MAX_GROWTH = 10  # of an XML file's text through its entities, which honest files use to shorten addresses
_NAMES = {"xml": "RDF/XML", "turtle": "Turtle", "nt": "N-Triples", "json-ld": "JSON-LD"}
_NOT_CONCEPTS = {SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection, OWL.Ontology}
_WANTED = (RDF.type, SKOS.prefLabel, SKOS.altLabel, XL.prefLabel, XL.altLabel, XL.literalForm, OWL.deprecated)

Labels = list[tuple[str, str]]  # of a language, which may be empty, and a text


@dataclass(frozen=True)
class Concept:
    identifier: str
    preferred: Labels
    alternative: Labels
    is_deprecated: bool


def concepts(path: Path, syntax: str) -> list[Concept]:
    """In the file's order."""
    said = _parsed(path, syntax)

    def labels(subject: Node, plain: Node, extended: Node) -> Labels:
        forms = [form for label in said[extended][subject] for form in said[XL.literalForm][label]]
        literals = (text for text in said[plain][subject] + forms if isinstance(text, Literal))
        return list(dict.fromkeys(((text.language or "").lower(), str(text)) for text in literals))

    return [
        Concept(
            str(subject),
            labels(subject, SKOS.prefLabel, XL.prefLabel),
            labels(subject, SKOS.altLabel, XL.altLabel),
            any(str(flag) == "true" for flag in said[OWL.deprecated][subject]),
        )
        for subject in dict.fromkeys([*said[SKOS.prefLabel], *said[XL.prefLabel]])
        if _NOT_CONCEPTS.isdisjoint(said[RDF.type][subject])
    ]


class _Statements(Memory):
    """Keeps the few kinds that matter, from whichever graph. A thesaurus is mostly notes, sources and relations."""

    def __init__(self) -> None:
        super().__init__()
        self.said: dict[Node, dict[Node, list[Node]]] = {predicate: defaultdict(list) for predicate in _WANTED}

    def add(self, triple: Any, context: Any, quoted: bool = False) -> None:
        subject, predicate, value = triple
        if predicate in self.said:
            self.said[predicate][subject].append(value)


def _parsed(path: Path, syntax: str) -> dict[Node, dict[Node, list[Node]]]:
    content, statements = path.read_bytes().removeprefix(codecs.BOM_UTF8), _Statements()
    try:
        if syntax == "xml":  # which declares its own encoding, and so goes on as bytes
            sax.parseString(content, _Meter(MAX_GROWTH * len(content)), forbid_entities=False)
        elif syntax == "json-ld":
            content = json.dumps(json.loads(content, object_hook=_checked)).encode()
        else:
            content = b"\n".join(content.splitlines())
        Graph(statements).parse(io.BytesIO(content), format=syntax, publicID="file:///")
    except ExternalReferenceForbidden as error:
        raise _refers_outside(error.sysid) from error
    except Refusal:
        raise
    except UnicodeDecodeError as error:
        raise Refusal(_("%(file)s must be saved as UTF-8.") % {"file": path.name}) from error
    except Exception as error:  # rdflib's parsers share no kind of error
        about = {"file": path.name, "syntax": _NAMES[syntax], "reason": one_line(str(error))[:300]}
        raise Refusal(_("%(file)s could not be read as %(syntax)s: %(reason)s") % about) from error
    return statements.said


def _unpadded(value: Any) -> Any:
    return value.strip() if isinstance(value, str) else list(map(_unpadded, value)) if type(value) is list else value


def _checked(written: dict[str, Any]) -> dict[str, Any]:
    """An object of JSON-LD. rdflib drops, without a word, what has a space beside its address or language."""
    node = {key.strip(): _unpadded(value) for key, value in written.items()}
    # Anywhere, a context that is a string is one to fetch.
    contexts = [node.get("@context"), node.get("@import")]
    while contexts:
        match contexts.pop():
            case str(address):
                raise _refers_outside(address)
            case list(several):
                contexts += several
    return node


def _refers_outside(address: object) -> Refusal:
    return Refusal(
        _("The file depends on %(address)s, and nothing is ever fetched for a file. Save it as Turtle or N-Triples.")
        % {"address": str(address)[:200]}
    )


class _Meter(ContentHandler):
    def __init__(self, allowance: int) -> None:
        super().__init__()
        self._left = allowance

    def startElement(self, name: str, attrs: Any) -> None:
        self.characters("".join([name, *attrs.values()]))

    def characters(self, content: str) -> None:
        self._left -= len(content)
        if self._left < 0:
            raise Refusal(_("The file's XML entities unfold to far more text than a vocabulary has."))
