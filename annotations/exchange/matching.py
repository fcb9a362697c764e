"""Finds the painting that a record describes."""

from collections import defaultdict
from collections.abc import Sequence

from django.db.models import Q
from django.utils.translation import gettext as _

from annotations.collection.models import Painting
from annotations.core.errors import Refusal

# A record's id, accession number and picture, of which the first that it has is its key.
Identity = tuple[str, str, int | None]


class Matcher:
    """Locks the paintings that some records might describe."""

    def __init__(self, identities: Sequence[Identity]) -> None:
        ids, numbers, images = ({value for value in column if value} for column in zip(*identities, strict=True))
        related = (
            Q(museum_id__in=ids) | Q(accession_number__in=numbers) | Q(image__in=images) | Q(imported_image__in=images)
        )
        self.paintings = list(Painting.objects.select_for_update().filter(related).order_by("pk"))
        self._by_id = {painting.museum_id: painting for painting in self.paintings}
        self._by_number = defaultdict(list)
        self._by_image = defaultdict(list)
        for painting in self.paintings:
            self._by_number[painting.accession_number].append(painting)
            for image in {painting.image_id, painting.imported_image_id}:
                self._by_image[image].append(painting)

    def find(self, identity: Identity) -> Painting | None:
        """By its key or, failing that, by less among the paintings that lack such a key.

        So pictures that were dropped in first take their records from a sheet that comes later.
        """
        museum_id, number, image = identity
        if museum_id and museum_id in self._by_id:
            return self._by_id[museum_id]
        if number and (same_number := [p for p in self._by_number[number] if not (museum_id and p.museum_id)]):
            if len(same_number) > 1:
                raise Refusal(_("several paintings have the accession number %(number)s") % {"number": number})
            return same_number[0]
        same_picture = self._by_image[image] if image else []
        if museum_id or number:
            same_picture = [p for p in same_picture if not (p.museum_id or p.accession_number)]
        return same_picture[0] if same_picture else None
