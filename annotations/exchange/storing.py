"""Writes one batch of records: adds the new paintings, and revises those that are there."""

import re
from functools import cache, partial
from itertools import chain
from typing import NamedTuple

from django.utils.translation import gettext as _

from annotations.collection.differences import described
from annotations.collection.history import BOOKKEEPING, Ledger, field_label
from annotations.collection.models import Painting, Revision
from annotations.collection.names import artist_ids, tag_ids
from annotations.collection.outcomes import Outcome
from annotations.collection.provenance import Origin, provenance
from annotations.collection.terms import Term, enter_terms
from annotations.core.errors import Refusal
from annotations.exchange.columns import KEY_FIELDS, NUMBERS
from annotations.exchange.echoes import Echoes
from annotations.exchange.matching import Identity, Matcher
from annotations.exchange.merging import Lookups, Values, merge, new_painting
from annotations.exchange.records import Record, Result, Source

_TOTAL = re.compile(r"(grand |sub)?totals?($|[: ])", re.IGNORECASE)
_NO_DETAILS = {*NUMBERS, "other_columns"}


class Entry(NamedTuple):
    result: Result
    identity: Identity
    picture_problem: str  # why the picture that it names is missing, if it is


def details(record: Record, *, others: bool = True) -> Values:
    """All that it says but its keys."""
    left_out = KEY_FIELDS if others else (*KEY_FIELDS, "other_columns")
    return {name: value for name, value in record.values.items() if name not in left_out}


class Batch:
    def __init__(
        self,
        source: Source,
        entries: list[Entry],
        ledger: Ledger,
        described_by: dict[int, Record],
        entered_uris: set[tuple[str, str]],
    ) -> None:
        """The last two carry over from batch to batch."""
        self._is_export = source.is_export
        self._expects_pictures = not source.came_without_pictures
        self._entries = entries
        self._ledger = ledger
        self._described_by = described_by
        self._matcher = Matcher([entry.identity for entry in entries])
        self._enter_uris(entered_uris)
        paintings = self._matcher.paintings
        sides = [entry.result.record.values for entry in entries] + [p.imported for p in paintings.values()]
        self._lookups = Lookups(
            artists=artist_ids(side.get("artist", "") for side in sides),
            tags=tag_ids(chain.from_iterable(side.get("tags", ()) for side in sides)),
            paintings=paintings,
            source=provenance(Origin.IMPORT, ledger.change.user),
            fields_headings=frozenset(source.fields_headings),
        )
        self._echoes = Echoes(paintings if self._is_export else (), self._lookups)
        self._picture_left_out = _("the picture %(file)s was left out: %(reason)s")
        self._label = cache(partial(field_label, Painting))  # translating takes longer than merging
        self._new: list[Entry] = []
        self._edits: list[tuple[Painting, Values]] = []
        self._revisions: list[Revision] = []
        self._result_for: dict[int | None, Result] = {}

    def store(self, *, dry_run: bool) -> None:
        """A dry run is to be rolled back. It leaves the new paintings out, since nothing else depends on them."""
        for entry in self._entries:
            entry.result.remarks += entry.result.record.remarks
            try:
                self._plan(entry)
            except Refusal as reason:
                entry.result.refuse(reason)
        for revision, differences in described([*self._revisions, *self._ledger.revise_many(self._edits)]):
            if changed := sorted(revision.after.keys() - BOOKKEEPING):
                result = self._result_for[revision.painting_id]
                if result.outcome != Outcome.UPDATED:
                    result.remarks.insert(0, ", ".join(map(self._label, changed)))
                result.outcome, result.differences = Outcome.UPDATED, differences
        if not dry_run:
            new = [new_painting(entry.result.record, entry.identity.image_id, self._lookups) for entry in self._new]
            for entry, pk in zip(self._new, self._ledger.add_paintings(new), strict=True):
                entry.result.painting_id = pk
                self._described_by[pk] = entry.result.record

    def _plan(self, entry: Entry) -> None:
        identity = entry.identity
        if entry.result.record.is_picture:
            if waiting := self._matcher.waiting_for(identity):
                self._give_picture(entry, waiting)
                return
            identity = identity._replace(namesakes=())
        if painting := self._matcher.find(identity, self._described_by):
            self._update(entry, painting)
        else:
            self._add(entry)

    def _enter_uris(self, entered: set[tuple[str, str]]) -> None:
        """Each is remarked on at most once, in the first row that gives it."""
        first_with: dict[tuple[str, str], Result] = {}
        for result, _identity, _problem in self._entries:
            for pair in result.record.tag_uris.items():
                if pair not in entered:
                    entered.add(pair)
                    first_with[pair] = result
        terms = [Term(label, uri=uri) for label, uri in first_with]
        for entry, result in zip(enter_terms(self._ledger, terms, listed=False), first_with.values(), strict=True):
            result.remarks += entry.remarks

    def _add(self, entry: Entry) -> None:
        result, identity, record = entry.result, entry.identity, entry.result.record
        if not self._is_export:
            if not any(map(record.values.get, record.values.keys() - _NO_DETAILS)):
                raise Refusal(_("it matches no painting, and gives no title, file or other detail to make one from"))
            if _TOTAL.match(identity.museum_id or identity.accession_number):
                raise Refusal(_("it looks like the sheet’s total, not like a painting"))
        self._remark_on_picture(entry)
        result.lacks_picture = identity.image_id is None
        for twin in self._matcher.showing(identity.image_id)[:1]:
            result.remarks.append(_("“%(painting)s” has the same picture") % {"painting": twin})
        result.outcome = Outcome.ADDED
        self._new.append(entry)

    def _give_picture(self, entry: Entry, paintings: list[Painting]) -> None:
        result, picture = entry.result, dict.fromkeys(["image_id", "imported_image_id"], entry.identity.image_id)
        for painting in paintings:
            file_name = painting.file_name or result.record.values["file_name"]
            self._edits.append((painting, {**picture, "file_name": file_name}))
            self._result_for[painting.pk] = result
        result.outcome, result.painting_id = Outcome.UPDATED, paintings[0].pk
        names = ", ".join(f"“{painting}”" for painting in paintings)
        result.remarks.append(_("now the picture of %(paintings)s") % {"paintings": names})

    def _update(self, entry: Entry, painting: Painting) -> None:
        result, identity, record = entry.result, entry.identity, entry.result.record
        incoming, image_id = _applicable(record, identity, painting)
        result.painting_id = painting.pk
        if (first := self._described_by.setdefault(painting.pk, record)) is not record:
            if incoming:
                raise Refusal(_("it describes the same painting as %(place)s") % {"place": first.place})
            return
        if painting.deleted:
            result.remarks.append(_("it was deleted, and stays so until someone brings it back"))
            return
        result.lacks_picture = not (painting.image_id or image_id)
        names_its_picture = painting.pk in identity.namesakes or painting.file_name == record.values.get("file_name")
        if result.lacks_picture or record.path or not names_its_picture:
            self._remark_on_picture(entry)

        outdated: list[str] = []
        if self._is_export:
            incoming, outdated = self._echoes.removed_from(incoming, painting, identity.image_id)
            image_id = None if image_id == painting.image_id else image_id
        merged = merge(painting, record, incoming, image_id, self._lookups)
        self._result_for[painting.pk] = result
        if "museum_id" in merged.values:  # alone, since another painting may hold the id
            self._revisions += self._ledger.revise_many([(painting, merged.values)])
        else:
            self._edits.append((painting, merged.values))
        result.has_conflict = bool(merged.conflicts or outdated)
        for name in sorted({*merged.conflicts, *outdated}):
            message = _("kept the %(field)s that a cataloger gave it")
            result.remarks.append(message % {"field": self._label(name)})

    def _remark_on_picture(self, entry: Entry) -> None:
        if entry.picture_problem and self._expects_pictures:
            about = {"file": entry.result.record.values["file_name"], "reason": entry.picture_problem}
            entry.result.remarks.append(self._picture_left_out % about)


def _applicable(record: Record, identity: Identity, painting: Painting) -> tuple[Values, int | None]:
    """What the record was found by says nothing of the keys above it, and a file's name never overrules a sheet."""
    if identity.museum_id or identity.accession_number:
        lasting = ("museum_id", "file_name") if painting.image_id else ("museum_id",)  # a picture stays, with its name
        return {name: value for name, value in record.values.items() if value or name not in lasting}, identity.image_id
    if not record.is_picture:
        return details(record), None if painting.image_id else identity.image_id
    if painting.museum_id or painting.accession_number:
        return {}, None
    return {name: value for name, value in details(record).items() if name not in painting.imported}, None
