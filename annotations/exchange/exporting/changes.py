"""What has happened to each painting since a moment, for the museum's system to follow."""

from collections.abc import Iterator
from datetime import datetime

from annotations.collection.models import Painting, Revision
from annotations.exchange.columns import KEY_FIELDS
from annotations.exchange.exporting.reading import Work


def with_changes(works: list[Work], since: datetime) -> Iterator[Work]:
    """Each with its `change`: added, changed, deleted by a cataloger, or withdrawn by undoing its import."""
    additions = Revision.objects.filter(is_addition=True, change__made_at__gte=since)
    added = set(additions.filter(painting__in=[work["id"] for work in works]).values_list("painting", flat=True))
    # One that came and went since then is no news.
    former_keys = _former_keys([work["id"] for work in works if work["withdrawn"] and work["id"] not in added])
    for work in works:
        if not work["withdrawn"]:
            yield work | {"change": "deleted" if work["deleted"] else "added" if work["id"] in added else "changed"}
        elif work["id"] in former_keys:
            yield work | former_keys[work["id"]] | {"change": "withdrawn"}


def _former_keys(withdrawn: list[int]) -> dict[int, dict[str, str]]:
    """Which they have given up. A painting is left out where a later import has brought its key back."""
    imported = Painting.objects.filter(pk__in=withdrawn).values_list("pk", "imported")
    keys = {pk: {name: values[name] for name in KEY_FIELDS if name in values} for pk, values in imported}
    in_use = set()
    for name in KEY_FIELDS:
        holders = Painting.objects.present().filter(**{f"{name}__in": [own.get(name) for own in keys.values()]})
        in_use |= {(name, key) for key in holders.values_list(name, flat=True)}
    return {pk: own for pk, own in keys.items() if next(iter(own.items()), None) not in in_use}
