"""An export that comes back repeats the catalogers' own work, which must not count as the museum's file speaking.

Otherwise the museum's next file, which still has the old values, would seem to change them back.
"""

from collections import defaultdict
from collections.abc import Collection

from annotations.collection.bulk import among
from annotations.collection.models import Action, Painting, Revision
from annotations.collection.provenance import Origin, Title
from annotations.exchange.merging import Lookups, Values, titles_in

_TITLES = ("title", "alternative_titles")


class Echoes:
    def __init__(self, painting_ids: Collection[int], lookups: Lookups) -> None:
        self._lookups = lookups
        self._replaced: dict[int, list[Values]] = defaultdict(list)
        by_people = Revision.objects.exclude(change__action=Action.IMPORT).filter(is_addition=False)
        for pk, before in by_people.filter(painting__in=among(painting_ids)).values_list("painting", "before"):
            self._replaced[pk].append(before)

    def removed_from(self, incoming: Values, painting: Painting, image_id: int | None) -> tuple[Values, list[str]]:
        """What is neither the painting's value now nor one that a cataloger has replaced, and the latter's fields."""
        news, outdated = {"other_columns": incoming.get("other_columns", {})}, []
        left_out = {*_TITLES, "tags", "other_columns"}
        if image_id and image_id == painting.image_id:
            left_out.add("file_name")  # which the export may have had to change
        for name in incoming.keys() - left_out:
            value = incoming[name]
            field, stored = ("artist_id", self._lookups.artists.get(value)) if name == "artist" else (name, value)
            if stored == getattr(painting, field):
                continue
            if not any(field in before and before[field] == stored for before in self._replaced[painting.pk]):
                news[name] = value
            elif field != "reviewed":
                outdated.append(field)
        return news | self._titles(incoming, painting, outdated) | self._tags(incoming, painting, outdated), outdated

    def _titles(self, incoming: Values, painting: Painting, outdated: list[str]) -> Values:
        said = {name: incoming[name] for name in _TITLES if name in incoming}

        def repeats(titles: list[Title]) -> bool:
            """In those of the two columns that the file still has."""
            texts = [title["text"] for title in titles]
            return said.items() <= {"title": "".join(texts[:1]), "alternative_titles": texts[1:]}.items()

        if repeats(painting.titles):
            return {}
        is_old = any(repeats(before["titles"]) for before in self._replaced[painting.pk] if "titles" in before)
        by_people = {title["text"] for title in painting.titles if title["origin"] != Origin.IMPORT}
        if is_old or (len(said) == len(_TITLES) and by_people - set(titles_in(said))):
            outdated.append("titles")
        return {} if is_old else said

    def _tags(self, incoming: Values, painting: Painting, outdated: list[str]) -> Values:
        if "tags" not in incoming:
            return {}
        ids, current = self._lookups.tags, self._lookups.links[painting.pk].keys()
        once_had = {
            int(tag) for before in self._replaced[painting.pk] for tag, had in before.get("tags", {}).items() if had
        }
        labels = [label for label in incoming["tags"] if ids[label] not in once_had - current]
        by_people = {tag for tag, link in self._lookups.links[painting.pk].items() if link["origin"] != Origin.IMPORT}
        if labels != incoming["tags"] or by_people - {ids[label] for label in labels}:
            outdated.append("tags")
        if {ids[label] for label in labels} == current:
            return {}
        # The file is taken to say of a removed tag what it said before, so that it stays removed.
        return {"tags": sorted({*labels, *(t for t in painting.imported.get("tags", []) if ids[t] not in current)})}
