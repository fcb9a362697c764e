"""Stores a source's records, a few at a time so that the site stays usable meanwhile."""

from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.history import BOOKKEEPING, Ledger, field_label, recording
from annotations.collection.images import saved_images
from annotations.collection.models import Action, Change, Image, Painting
from annotations.collection.names import artist_ids, tag_ids
from annotations.collection.provenance import Origin, Provenance, provenance
from annotations.core.batches import batched
from annotations.core.errors import Refusal
from annotations.exchange.matching import Identity, Matcher
from annotations.exchange.merging import Lookups, merge
from annotations.exchange.pictures import prepared_images
from annotations.exchange.records import Record, Source
from ml.images import UnreadableImage
from ml.progress import Progress, no_progress

RECORDS_AT_ONCE = 64


class Outcome(Enum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    REFUSED = "refused"


@dataclass
class Result:
    record: Record
    outcome: Outcome = Outcome.UNCHANGED
    remarks: list[str] = field(default_factory=list)
    painting_id: int | None = None

    def refuse(self, reason: object) -> None:
        self.outcome, self.remarks = Outcome.REFUSED, [str(reason)]


def import_records(
    source: Source, *, by: User | None, dry_run: bool = False, progress: Progress = no_progress
) -> list[Result]:
    """One result for each record. An interrupted import keeps what it stored, and may be run again."""
    results = [Result(record) for record in source.records]
    change = Change(action=Action.IMPORT, user=by, note=source.name)
    first_with_key: dict[tuple[str, str], Record] = {}
    done = 0
    for some in batched(results, RECORDS_AT_ONCE):
        progress(_("Importing"), done, len(results))
        paths = [result.record.path for result in some if result.record.path and not result.record.problem]
        pictures = prepared_images(paths, store=not dry_run)
        sound = [result for result in some if _is_sound(result, pictures, first_with_key)]
        if sound:
            with transaction.atomic():
                with recording(change) as ledger:
                    _store(sound, pictures, ledger, provenance(Origin.IMPORT, by))
                if dry_run:
                    transaction.set_rollback(True)
                    change.pk = None
        done += len(some)
    progress(_("Importing"), done, len(results))
    return results


def _is_sound(
    result: Result,
    pictures: dict[Path, Image | UnreadableImage],
    first_with_key: dict[tuple[str, str], Record],
) -> bool:
    """Whether to store the record. If not, its result says why."""
    record = result.record
    if record.problem:
        result.refuse(record.problem)
        return False
    picture = pictures[record.path] if record.path else None
    name = next((name for name in ("museum_id", "accession_number") if record.values.get(name)), None)
    if name:
        key = (name, record.values[name])
    elif isinstance(picture, Image):
        key = ("image", picture.sha256)
    else:
        result.refuse(
            picture if record.place == record.values["file_name"] else f"{record.values['file_name']}: {picture}"
        )
        return False

    first = first_with_key.setdefault(key, record)
    if first is not record:
        about = {"key": field_label(Painting(), key[0]), "place": first.place}
        result.remarks.append(_("it has the same %(key)s as %(place)s") % about)
        if {**first.values, "file_name": ""} != {**record.values, "file_name": ""} or (
            name and first.path != record.path
        ):
            result.outcome = Outcome.REFUSED
        return False
    if isinstance(picture, UnreadableImage):
        about = {"file": record.values["file_name"], "reason": str(picture)}
        result.remarks.append(_("the picture %(file)s was left out: %(reason)s") % about)
    return True


def _store(
    results: list[Result], pictures: dict[Path, Image | UnreadableImage], ledger: Ledger, source: Provenance
) -> None:
    readable = {path: image for path, image in pictures.items() if isinstance(image, Image)}
    saved = saved_images(list(readable.values()))
    image_ids: dict[Path | None, int] = {path: saved[image.sha256].pk for path, image in readable.items()}
    identities: list[Identity] = [
        (
            record.values.get("museum_id", ""),
            record.values.get("accession_number", ""),
            image_ids.get(record.path),
        )
        for record in (result.record for result in results)
    ]
    matcher = Matcher(identities)
    sides = [
        *(result.record.values for result in results),
        *(painting.imported for painting in matcher.paintings),
    ]
    lookups = Lookups(
        artists=artist_ids(side.get("artist", "") for side in sides),
        tags=tag_ids(label for side in sides for label in side.get("tags", [])),
        source=source,
    )

    additions = []
    for result, identity in zip(results, identities, strict=True):
        try:
            painting = matcher.find(identity)
        except Refusal as reason:
            result.refuse(reason)
            continue
        if painting:
            _update(painting, result, identity, ledger, lookups)
        else:
            values = merge(Painting(), result.record.values, identity[2], lookups).values
            additions.append((result, values.pop("tags"), Painting(**values)))
    ledger.add_paintings([(painting, tags) for _result, tags, painting in additions])
    for result, _tags, painting in additions:
        result.outcome, result.painting_id = Outcome.ADDED, painting.pk


def _update(painting: Painting, result: Result, identity: Identity, ledger: Ledger, lookups: Lookups) -> None:
    result.painting_id = painting.pk
    if painting.deleted:
        result.remarks.append(_("it was deleted, and stays so until someone brings it back"))
        return
    incoming = result.record.values
    if not any(identity[:2]):  # known by its picture, whose file may have any name
        incoming = {name: value for name, value in incoming.items() if name != "file_name"}
    # An empty cell is no reason to forget how a painting is known.
    incoming = {name: value for name, value in incoming.items() if value or name != "museum_id"}
    merged = merge(painting, incoming, identity[2], lookups)
    revision = ledger.revise(painting, merged.values)
    if revision and revision.after.keys() - BOOKKEEPING:
        result.outcome = Outcome.UPDATED
    for name in sorted(merged.conflicts):
        result.remarks.append(_("kept the %(field)s that a cataloger gave it") % {"field": field_label(painting, name)})
