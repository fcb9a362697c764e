"""Finds the painting that a record describes."""

from collections import defaultdict
from collections.abc import Container, Sequence
from operator import attrgetter
from pathlib import PurePosixPath
from typing import NamedTuple

from django.db.models import Q
from django.utils.translation import gettext as _

from annotations.collection.bulk import among
from annotations.collection.models import Painting, PaintingQuerySet, changed_here
from annotations.core.errors import Refusal
from annotations.exchange.columns import NUMBERS
from annotations.exchange.paths import by_stem, paired
from annotations.exchange.records import Record
from ml.text import fold, words

_KEYS = (*NUMBERS, "image_id")
_IMPORTED_KEYS = [f"imported_{key}" for key in _KEYS]


class Identity(NamedTuple):
    """How a record is known. The first of these that it has is its key."""

    museum_id: str
    accession_number: str
    image_id: int | None
    namesakes: Sequence[int]


class Namesakes:
    """The paintings that name the same file as a record or, where it names none, a file named after its number."""

    def __init__(self, records: Sequence[Record]) -> None:
        names = {record.file_as_written for record in records}
        self._by_name: dict[str, list[int]] = {}
        self._by_stem: dict[str, list[int]] = {}
        if records and records[0].is_picture:
            self._by_name = _waiting_for(names)
            return
        # A row with a number can only be meeting a picture that came before it.
        unnumbered = Painting.objects.filter(museum_id="", accession_number="")
        if "" in names:
            pictures = _by_file_name(unnumbered.present().exclude(image=None))
            self._by_stem = {stem: pictures[name] for stem, name in by_stem(pictures).items()}
        if names := names - {""}:
            all_numbered = all(any(map(record.values.get, NUMBERS)) for record in records)
            paintings = _by_file_name(unnumbered if all_numbered else Painting.objects.all())
            pairs = paired(names, paintings, in_any_folder=False)
            self._by_name = {written: paintings[name] for written, name in pairs.items()}

    def of(self, record: Record) -> Sequence[int]:
        if record.file_as_written or not self._by_stem:
            return self._by_name.get(record.file_as_written, ())
        return next(filter(None, map(self._by_stem.get, record.stems)), ())


def _waiting_for(pictures: set[str]) -> dict[str, list[int]]:
    """The paintings without a picture that name one of these or, naming none, whose number is its name."""
    waiting = Painting.objects.present().filter(image=None)
    if len(pictures) == 1:  # as each upload comes, which must not read every name
        waiting = waiting.filter(search__text__contains=" ".join(words(PurePosixPath(*pictures).stem)))
    paintings, stems = _by_file_name(waiting), by_stem(pictures)
    found: dict[str, list[int]] = defaultdict(list)
    for name, picture in paired(paintings, pictures).items():
        found[picture] += paintings[name]
    for pk, *numbers in waiting.filter(file_name="").values_list("pk", *reversed(NUMBERS)):
        if named_after := [stems[number] for number in map(fold, numbers) if number in stems]:
            found[named_after[0]].append(pk)
    return found


def _by_file_name(paintings: PaintingQuerySet) -> dict[str, list[int]]:
    found = defaultdict(list)
    for pk, name in paintings.exclude(file_name="").values_list("pk", "file_name"):
        found[name].append(pk)
    return found


class Matcher:
    """Locks the paintings that some records might describe.

    A painting answers both to what it has now and to what was last imported, since catalogers correct ids and
    replace pictures while the museum's file stays as it was.
    """

    def __init__(self, identities: Sequence[Identity]) -> None:
        pks = {pk for identity in identities for pk in identity.namesakes}
        for field in _KEYS:
            values = among(set(map(attrgetter(field), identities)) - {"", None})
            for chosen in (Q((f"{field}__in", values)), Q((f"imported_{field}__in", values)) & changed_here(field)):
                pks.update(Painting.objects.filter(chosen).values_list("pk", flat=True))
        self.paintings = Painting.objects.filter(pk__in=among(pks)).select_for_update().order_by("pk").in_bulk()
        self._index: dict[tuple[str, object], list[Painting]] = {}
        for painting in sorted(self.paintings.values(), key=lambda painting: painting.deleted):
            for field in (*_KEYS, *_IMPORTED_KEYS):
                if value := getattr(painting, field):
                    self._index.setdefault((field, value), []).append(painting)

    def find(self, identity: Identity, spoken_for: Container[int]) -> Painting | None:
        """By its key or, failing that, by less among the paintings that lack such a key.

        So pictures that were dropped in first take their records from a sheet that comes later.
        """
        if not self.paintings:
            return None
        if same_id := self._having("museum_id", identity.museum_id):
            return same_id[0]
        same_number = self._having("accession_number", identity.accession_number)
        if same_number := [painting for painting in same_number if not (identity.museum_id and painting.museum_id)]:
            if sum(not painting.deleted for painting in same_number) > 1:
                message = _("several paintings have the accession number %(number)s")
                raise Refusal(message % {"number": identity.accession_number})
            return same_number[0]

        has_key = identity.museum_id or identity.accession_number
        same_name = [
            p for p in map(self.paintings.__getitem__, identity.namesakes) if not (p.image_id and identity.image_id)
        ]
        same = self.showing(identity.image_id)
        if not same and len(same_name) > 1 and not has_key:
            raise Refusal(_("several paintings have a file of this name, and it has no id to tell which it means"))
        same = same or (same_name if len(same_name) == 1 else [])
        without_key = [p for p in same if not (p.museum_id or p.accession_number or p.pk in spoken_for)]
        return next(iter(without_key if has_key else without_key + same), None)

    def waiting_for(self, identity: Identity) -> list[Painting]:
        """For a picture that the collection does not have yet, so that dropping it twice cannot spread it."""
        paintings = [] if self.showing(identity.image_id) else map(self.paintings.__getitem__, identity.namesakes)
        return [painting for painting in paintings if not (painting.image_id or painting.deleted)]

    def showing(self, image_id: int | None) -> list[Painting]:
        return self._having("image_id", image_id)

    def _having(self, field: str, value: object) -> list[Painting]:
        return self._index.get((field, value)) or self._index.get((f"imported_{field}", value), [])
