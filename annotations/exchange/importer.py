"""Stores a source's records, a few at a time so that the site stays usable meanwhile."""

import re
from collections.abc import Callable, Iterator

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.history import RECORDS_AT_ONCE, field_label, recording
from annotations.collection.images import saved_images
from annotations.collection.models import Action, Change, Image, Painting
from annotations.collection.outcomes import Outcome
from annotations.collection.turns import in_turns
from annotations.exchange.columns import NUMBERS
from annotations.exchange.kept_columns import remember_columns
from annotations.exchange.matching import Identity, Namesakes
from annotations.exchange.pictures import prepared_images
from annotations.exchange.records import Record, Result, Source
from annotations.exchange.storing import Batch, Entry, details
from ml.progress import Progress, no_progress

PICTURES_AT_ONCE = 64
_NAMED_BY_HASH = re.compile(r"[0-9a-f]{64}(?=/)")  # as an export names a picture whose own name will not do

Picture = Image | str  # or the reason why the one that a record names is missing
# Told of each batch: how many records came before it, and its results. It shares the batch's transaction.
Report = Callable[[int, list[Result]], None]


def import_records(
    source: Source,
    *,
    by: User | None,
    dry_run: bool = False,
    progress: Progress = no_progress,
    change: Change | None = None,
    report: Report | None = None,
) -> list[Result]:
    """One result for each record. An interrupted import keeps what it stored, and may be run again.

    Given the `change` of its first run, both are undone as one.
    """
    results = [Result(record) for record in source.records]
    run = _Import(source, change or Change(action=Action.IMPORT, user=by, note=source.name), dry_run)
    step, done = _("Checking") if dry_run else _("Importing"), 0
    with in_turns() as turn:
        for some in _batches(results):
            progress(step, done, len(results))
            sound = run.prepare(some)
            with turn():
                run.store(sound)
                if report:
                    report(done, some)
            done += len(some)
    progress(step, done, len(results))
    return results


def _batches(results: list[Result]) -> Iterator[list[Result]]:
    start = pictures = 0
    for end, result in enumerate(results, start=1):
        pictures += result.record.path is not None
        if end in (start + RECORDS_AT_ONCE, len(results)) or pictures == PICTURES_AT_ONCE:
            yield results[start:end]
            start, pictures = end, 0


class _Import:
    def __init__(self, source: Source, change: Change, dry_run: bool) -> None:
        self._source = source
        self._change = change
        self._dry_run = dry_run
        self._namesakes = Namesakes(source.records)
        self._first_with: dict[tuple[str, str], Record] = {}
        self._described_by: dict[int, Record] = {}  # so that no painting is written by two records
        self._entered_uris: set[tuple[str, str]] = set()

    def prepare(self, results: list[Result]) -> list[tuple[Result, Picture]]:
        """The records to store. Decoding their pictures takes long, and so comes before the transaction."""
        pictures = self._pictures([result.record for result in results])
        return [pair for pair in zip(results, pictures, strict=True) if self._is_sound(*pair)]

    def _pictures(self, records: list[Record]) -> Iterator[Picture]:
        read = prepared_images([r.path for r in records if r.path and not r.problem], store=not self._dry_run)
        hashes = [match[0] if (match := _NAMED_BY_HASH.match(r.file_as_written)) else "" for r in records]
        stored = Image.objects.in_bulk(set(hashes) - {""}, field_name="sha256")
        not_found = _("no such file was found")
        for record, sha256 in zip(records, hashes, strict=True):
            if record.path in read:
                yield picture if isinstance(picture := read[record.path], Image) else str(picture)
            else:
                yield stored.get(sha256) or (not_found if record.file_as_written else "")

    def _is_sound(self, result: Result, picture: Picture) -> bool:
        """Whether to store the record. If not, its result says why."""
        record = result.record
        if record.problem:
            result.refuse(record.problem)
            return False
        keys = [(name, record.values[name]) for name in NUMBERS if record.values.get(name)]
        keys += [("image", picture.sha256)] if isinstance(picture, Image) else []
        if not keys:
            if record.is_picture or not (self._source.is_export or any(details(record, others=False).values())):
                result.refuse(picture if record.is_picture else f"{record.values['file_name']}: {picture}")
                return False
            keys = [("file_name", record.values["file_name"])]
        first, *_others = [self._first_with.setdefault(key, record) for key in keys]
        if first is not record:
            about = {"key": field_label(Painting, keys[0][0]), "place": first.place}
            result.remarks.append(_("it has the same %(key)s as %(place)s") % about)
            names_another_file = (first.path or first.file_as_written) != (record.path or record.file_as_written)
            if details(first) != details(record) or (keys[0][0] != "image" and names_another_file):
                result.outcome = Outcome.REFUSED
        return first is record

    def store(self, sound: list[tuple[Result, Picture]]) -> None:
        if not sound:
            return
        with transaction.atomic(savepoint=self._dry_run):
            with recording(self._change) as ledger:
                saved = saved_images([picture for _result, picture in sound if isinstance(picture, Image)])
                entries = [self._entry(result, picture, saved) for result, picture in sound]
                batch = Batch(self._source, entries, ledger, self._described_by, self._entered_uris)
                batch.store(dry_run=self._dry_run)
            if self._change.pk:
                remember_columns(change=self._change, source=self._source)
            transaction.set_rollback(self._dry_run)
        if self._dry_run:
            self._change.pk = None

    def _entry(self, result: Result, picture: Picture, saved: dict[str, Image]) -> Entry:
        record = result.record
        image_id, problem = (saved[picture.sha256].pk, "") if isinstance(picture, Image) else (None, picture)
        numbers = record.values.get("museum_id", ""), record.values.get("accession_number", "")
        return Entry(result, Identity(*numbers, image_id, self._namesakes.of(record)), problem)
