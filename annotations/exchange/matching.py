"""Finds the painting that a record describes."""

from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass
from pathlib import PureWindowsPath

from django.db.models import Q
from django.utils.translation import gettext as _

from annotations.collection.models import Painting
from annotations.core.errors import Refusal


@dataclass(frozen=True)
class Identity:
    """How a record is known. The first of these that it has is its key."""

    museum_id: str
    accession_number: str
    image_id: int | None
    missing_file: str  # the name of a picture that is not where the sheet says

    @property
    def file_names(self) -> set[str]:
        """As written, and as an upload would have it."""
        return {self.missing_file, PureWindowsPath(self.missing_file).name} - {""}


class Matcher:
    """Locks the paintings that some records might describe.

    A painting answers both to what it has now and to what was last imported, since catalogers correct ids and
    replace pictures while the museum's file stays as it was.
    """

    def __init__(self, identities: Sequence[Identity]) -> None:
        wanted: dict[str, set[object]] = {
            "museum_id": {identity.museum_id for identity in identities},
            "accession_number": {identity.accession_number for identity in identities},
            "image_id": {identity.image_id for identity in identities},
        }
        wanted |= {f"imported_{field}": values for field, values in wanted.items()}
        wanted["file_name"] = {name for identity in identities for name in identity.file_names}
        related = Q(*((f"{field}__in", values - {"", None}) for field, values in wanted.items()), _connector=Q.OR)
        self.paintings = sorted(Painting.objects.select_for_update().filter(related), key=lambda painting: painting.pk)
        self._index = defaultdict(list)
        for painting in self.paintings:
            for field in wanted:
                if value := getattr(painting, field):
                    self._index[field, value].append(painting)

    def find(self, identity: Identity, spoken_for: Container[int]) -> Painting | None:
        """By its key or, failing that, by less among the paintings that lack such a key.

        So pictures that were dropped in first take their records from a sheet that comes later.
        """
        if same_id := self._having("museum_id", identity.museum_id):
            return same_id[0]
        same_number = self._having("accession_number", identity.accession_number)
        if same_number := [painting for painting in same_number if not (identity.museum_id and painting.museum_id)]:
            if sum(not painting.deleted for painting in same_number) > 1:
                message = _("several paintings have the accession number %(number)s")
                raise Refusal(message % {"number": identity.accession_number})
            return same_number[0]

        same_picture = self.showing(identity.image_id)
        same_name = [painting for name in identity.file_names for painting in self._index["file_name", name]]
        without_key = [
            painting
            for painting in same_picture or (same_name if len(same_name) == 1 else [])
            if not (painting.museum_id or painting.accession_number or painting.pk in spoken_for)
        ]
        has_key = identity.museum_id or identity.accession_number
        return next(iter(without_key if has_key else without_key + same_picture), None)

    def showing(self, image_id: int | None) -> list[Painting]:
        return self._having("image_id", image_id)

    def _having(self, field: str, value: object) -> list[Painting]:
        paintings = self._index[field, value] or self._index[f"imported_{field}", value]
        return sorted(paintings, key=lambda painting: painting.deleted)
