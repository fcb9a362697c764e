"""Enters many terms into the vocabulary at once. It only ever adds, so nothing that catalogers wrote is lost."""

from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field

from django.core.exceptions import ValidationError
from django.core.validators import URLValidator
from django.utils.translation import gettext as _

from annotations.collection.history import Ledger
from annotations.collection.models import MAX_NAME_LENGTH, Tag
from annotations.collection.names import find_tags, index_names, name_taken, synonyms_beside, tag_key, vocabulary_among
from annotations.collection.outcomes import Outcome

web_address = URLValidator(schemes=["http", "https"])  # pages link to a tag's URIs

_FIELDS = ("label", "synonyms", "uri", "other_uris", "listed")


@dataclass(frozen=True)
class Term:
    label: str
    synonyms: Sequence[str] = ()
    uri: str = ""
    other_uris: Sequence[str] = ()

    @property
    def uris(self) -> list[str]:
        return list(filter(None, [self.uri, *self.other_uris]))


@dataclass
class Entry:
    """What became of a term."""

    term: Term
    outcome: Outcome = Outcome.REFUSED
    tag: Tag | None = None
    remarks: list[str] = field(default_factory=list)


def enter_terms(ledger: Ledger, terms: Sequence[Term], *, listed: bool = True) -> list[Entry]:
    """One entry for each term. A term is the tag that has its label or, failing that, its URI.

    An import of paintings passes `listed=False`: its tags belong to the vocabulary only while paintings have them,
    and are known by label alone, since museums give one URI to several.
    """
    draft = _Draft(terms, listed)
    entries = [draft.enter(term) for term in terms]
    draft.save(ledger)
    return entries


class _Draft:
    """The tags as they will be. They are copies, since the ledger compares them with what is stored."""

    def __init__(self, terms: Sequence[Term], listed: bool) -> None:
        self._listed = listed
        self._labels = {tag_key(term.label) for term in terms}
        named = find_tags(name for term in terms for name in (term.label, *term.synonyms))
        addressed = list(Tag.objects.in_use().exclude(uri="")) if listed and any(t.uri for t in terms) else []
        self._stored = Tag.objects.select_for_update().in_bulk({tag.pk for tag in (*named.values(), *addressed)})
        drafts = {pk: copy(tag) for pk, tag in self._stored.items()}
        in_use = vocabulary_among(drafts)
        self._holders = {tag_key(name): drafts[tag.pk] for name, tag in named.items() if tag.pk in in_use}
        # A tag that has left the vocabulary returns under its label, with the decisions that were made on it.
        self._dormant = {tag_key(tag.label): tag for pk, tag in drafts.items() if pk not in in_use}
        self._by_uri = defaultdict(list)
        for tag in addressed:
            for uri in map(_uri_key, tag.uris):
                self._by_uri[uri].append(drafts[tag.pk])
        self._changed: dict[str, Tag] = {}

    def enter(self, term: Term) -> Entry:
        if problem := _problem(term):
            return Entry(term, remarks=[problem])
        key, same_uri = tag_key(term.label), self._by_uri[_uri_key(term.uri)]
        tag = self._holders.get(key) or (same_uri[0] if len(same_uri) == 1 else None)
        if tag and tag.uri and term.uri and _uri_key(term.uri) not in map(_uri_key, tag.uris):
            message = _("“%(label)s” already belongs to the tag “%(tag)s”, which has another URI: %(uri)s")
            return Entry(term, tag=tag, remarks=[message % {"label": term.label, "tag": tag, "uri": tag.uri}])

        entry = Entry(term, Outcome.UNCHANGED if tag else Outcome.ADDED)
        if tag is None:
            tag = self._dormant.get(key) or Tag()
            tag.label, tag.synonyms, tag.uri, tag.other_uris = term.label, [], "", []
        entry.tag, before = tag, (tag.synonyms, tag.uris)
        names = [name for name in (term.label, *filter(None, term.synonyms)) if self._claim(name, tag, entry)]
        tag.synonyms = synonyms_beside(tag.label, [*tag.synonyms, *names])
        known = set(map(_uri_key, tag.uris))
        if new_uris := [uri for uri in dict.fromkeys(term.uris) if _uri_key(uri) not in known]:
            tag.uri, *tag.other_uris = tag.uris + new_uris
        if entry.outcome == Outcome.UNCHANGED and before != (tag.synonyms, tag.uris):
            entry.outcome = Outcome.UPDATED
        if entry.outcome != Outcome.UNCHANGED:
            tag.listed |= self._listed
            self._changed[tag_key(tag.label)] = tag
        return entry

    def save(self, ledger: Ledger) -> None:
        changed = list(self._changed.values())
        new = [tag for tag in changed if tag.pk is None]
        # Stored bare first, so that the history has something for an undo to return to.
        for tag, bare in zip(new, Tag.objects.bulk_create(Tag(label=tag.label) for tag in new), strict=True):
            tag.pk, self._stored[bare.pk] = bare.pk, bare
        edits = [(self._stored[tag.pk], {name: getattr(tag, name) for name in _FIELDS}) for tag in changed]
        revised = {revision.tag_id for revision in ledger.revise_many(edits)}
        index_names([tag for tag in new if tag.pk not in revised])

    def _claim(self, name: str, tag: Tag, entry: Entry) -> bool:
        key = tag_key(name)
        if key not in self._holders and key in self._labels and key != tag_key(entry.term.label):
            entry.remarks.append(_("“%(name)s” is a term of its own, and so no synonym.") % {"name": name})
            return False
        holder = self._holders.setdefault(key, tag)
        if holder is not tag:
            entry.remarks.append(name_taken(name, holder))
        return holder is tag


def _problem(term: Term) -> str:
    if not term.label:
        return _("It has no label.")
    if any(len(text) > MAX_NAME_LENGTH for text in (term.label, *term.synonyms, *term.uris)):
        return _("A name or URI is longer than %(limit)s characters.") % {"limit": MAX_NAME_LENGTH}
    for uri in term.uris:
        try:
            web_address(uri)
        except ValidationError:
            return _("“%(uri)s” is not a web address that begins with http:// or https://.") % {"uri": uri}
    return ""


def _uri_key(uri: str) -> str:
    """Vocabularies answer under both schemes, and people copy either."""
    return uri.partition("://")[2].rstrip("/")
