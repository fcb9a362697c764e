"""Stores a source's records, a few at a time so that the site stays usable meanwhile."""

from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.history import BOOKKEEPING, Ledger, field_label, recording
from annotations.collection.images import saved_images
from annotations.collection.models import Action, Change, Image, Painting
from annotations.collection.names import artist_ids, tag_ids
from annotations.collection.provenance import Origin, provenance
from annotations.core.batches import batched
from annotations.core.errors import Refusal
from annotations.exchange.matching import Identity, Matcher
from annotations.exchange.merging import Lookups, merge
from annotations.exchange.paths import is_file
from annotations.exchange.pictures import prepared_images
from annotations.exchange.records import Outcome, Record, Result, Source
from ml.images import UnreadableImage
from ml.progress import Progress, no_progress

RECORDS_AT_ONCE = 64
_NUMBERS = ("museum_id", "accession_number")


def import_records(
    source: Source, *, by: User | None, dry_run: bool = False, progress: Progress = no_progress
) -> list[Result]:
    """One result for each record. An interrupted import keeps what it stored, and may be run again."""
    results = [Result(record) for record in source.records]
    run = _Import(Change(action=Action.IMPORT, user=by, note=source.name), dry_run)
    for number, some in enumerate(batched(results, RECORDS_AT_ONCE)):
        progress(_("Importing"), number * RECORDS_AT_ONCE, len(results))
        run.take(some)
    progress(_("Importing"), len(results), len(results))
    return results


class _Import:
    def __init__(self, change: Change, dry_run: bool) -> None:
        self._change = change
        self._dry_run = dry_run
        self._pictures: dict[Path | None, Image | UnreadableImage] = {}
        self._first_with: dict[tuple[str, str], Record] = {}
        self._described_by: dict[int, Record] = {}  # so that no painting is written by two records

    def take(self, results: list[Result]) -> None:
        paths = [result.record.path for result in results if result.record.path and not result.record.problem]
        self._pictures = dict(prepared_images(paths, store=not self._dry_run).items())
        if sound := [result for result in results if self._is_sound(result)]:
            with transaction.atomic():
                with recording(self._change) as ledger:
                    self._store(sound, ledger)
                if self._dry_run:
                    transaction.set_rollback(True)
                    self._change.pk = None

    def _is_sound(self, result: Result) -> bool:
        """Whether to store the record. If not, its result says why."""
        record = result.record
        if record.problem:
            result.refuse(record.problem)
            return False
        picture = self._pictures.get(record.path)
        keys = [(name, record.values[name]) for name in _NUMBERS if record.values.get(name)]
        keys += [("image", picture.sha256)] if isinstance(picture, Image) else []
        if not keys:
            file_name = record.values["file_name"]
            result.refuse(picture if record.place == file_name else f"{file_name}: {picture}")
            return False
        first, *_others = [self._first_with.setdefault(key, record) for key in keys]
        if first is not record:
            about = {"key": field_label(Painting(), keys[0][0]), "place": first.place}
            result.remarks.append(_("it has the same %(key)s as %(place)s") % about)
            if _details(first) != _details(record) or (keys[0][0] != "image" and first.path != record.path):
                result.outcome = Outcome.REFUSED
        return first is record

    def _store(self, results: list[Result], ledger: Ledger) -> None:
        identities = self._identities([result.record for result in results])
        matcher = Matcher(identities)
        sides = [result.record.values for result in results] + [painting.imported for painting in matcher.paintings]
        lookups = Lookups(
            artists=artist_ids(side.get("artist", "") for side in sides),
            tags=tag_ids(label for side in sides for label in side.get("tags", [])),
            source=provenance(Origin.IMPORT, self._change.user),
        )
        additions = []
        for result, identity in zip(results, identities, strict=True):
            try:
                if painting := matcher.find(identity, self._described_by):
                    self._update(painting, result, identity, ledger, lookups)
                else:
                    additions.append((result, self._new_painting(result, identity, matcher, lookups)))
            except Refusal as reason:
                result.refuse(reason)
        ledger.add_paintings([addition for _result, addition in additions])
        for result, (painting, _tags) in additions:
            result.outcome, result.painting_id = Outcome.ADDED, painting.pk
            if not self._dry_run:  # where its key will be given out again
                self._described_by[painting.pk] = result.record

    def _identities(self, records: list[Record]) -> list[Identity]:
        readable = {path: image for path, image in self._pictures.items() if isinstance(image, Image)}
        saved = saved_images(list(readable.values()))
        return [
            Identity(
                record.values.get("museum_id", ""),
                record.values.get("accession_number", ""),
                saved[readable[record.path].sha256].pk if record.path in readable else None,
                record.values["file_name"] if record.path and not is_file(record.path) else "",
            )
            for record in records
        ]

    def _new_painting(
        self, result: Result, identity: Identity, matcher: Matcher, lookups: Lookups
    ) -> tuple[Painting, dict[int, Any]]:
        record = result.record
        if not any(value for name, value in record.values.items() if name not in (*_NUMBERS, "other_columns")):
            raise Refusal(_("it matches no painting, and gives no title, file or other detail to make one from"))
        self._remark_on_picture(result)
        for twin in matcher.showing(identity.image_id)[:1]:
            result.remarks.append(_("“%(painting)s” has the same picture") % {"painting": twin})
        values = merge(Painting(), record.values, identity.image_id, lookups).values
        tags = values.pop("tags")
        values["imported"] = {name: value for name, value in values["imported"].items() if value}
        return Painting(**values), tags

    def _update(self, painting: Painting, result: Result, identity: Identity, ledger: Ledger, lookups: Lookups) -> None:
        incoming, image_id = dict(result.record.values), identity.image_id
        # What the record was found by says nothing of the keys above it, nor a picture of its file's name.
        if not identity.museum_id:
            incoming.pop("museum_id", None)
            if not identity.accession_number:
                incoming, image_id = _details(result.record), None
        result.painting_id = painting.pk
        if (first := self._described_by.setdefault(painting.pk, result.record)) is not result.record and incoming:
            raise Refusal(_("it describes the same painting as %(place)s") % {"place": first.place})
        if painting.deleted:
            result.remarks.append(_("it was deleted, and stays so until someone brings it back"))
            return
        if painting.file_name not in identity.file_names or not painting.image_id:
            self._remark_on_picture(result)

        merged = merge(painting, incoming, image_id, lookups)
        revision = ledger.revise(painting, merged.values)
        if changed := sorted(revision.after.keys() - BOOKKEEPING if revision else ()):
            result.outcome = Outcome.UPDATED
            result.remarks.insert(0, ", ".join(field_label(painting, name) for name in changed))
        for name in sorted(merged.conflicts):
            message = _("kept the %(field)s that a cataloger gave it")
            result.remarks.append(message % {"field": field_label(painting, name)})

    def _remark_on_picture(self, result: Result) -> None:
        if isinstance(reason := self._pictures.get(result.record.path), UnreadableImage):
            about = {"file": result.record.values["file_name"], "reason": reason}
            result.remarks.append(_("the picture %(file)s was left out: %(reason)s") % about)


def _details(record: Record) -> dict[str, Any]:
    return {name: value for name, value in record.values.items() if name not in (*_NUMBERS, "file_name")}
