"""What catalogers do to paintings and tags."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from annotations.accounts.models import User
from annotations.collection.history import locked, locked_at_version, recording
from annotations.collection.images import file_hash, prepare_image, saved_images
from annotations.collection.models import Action, Change, Painting, Tag
from annotations.collection.names import artist_ids, synonyms_beside, tag_ids
from annotations.collection.provenance import Origin, Title, provenance, retitled
from annotations.collection.vocabulary import refuse_if_merged


def edit_painting(
    *, by: User, painting_id: int, version: int, values: dict[str, Any], suggested: Sequence[Title] = ()
) -> None:
    """`values` has `titles` and `tags` as whole lists of text, `artist` as a name, and the rest as stored.

    A title that repeats one of `suggested` is credited as that is.
    """
    source = provenance(Origin.PERSON, by)
    values = dict(values)
    with recording(Change(action=Action.EDIT, user=by)) as ledger:
        painting = locked_at_version(Painting, painting_id, version)
        if "titles" in values:
            values["titles"] = retitled(painting.titles, values["titles"], source, suggested)
        if "artist" in values:
            name = values.pop("artist")
            values["artist_id"] = artist_ids([name]).get(name)
        if "tags" in values:
            dropped = dict.fromkeys(painting.tag_links.values_list("tag_id", flat=True))
            values["tags"] = dropped | dict.fromkeys(tag_ids(values["tags"]).values(), source)
        ledger.revise(painting, values)


def replace_image(*, by: User, painting_id: int, path: Path, file_name: str) -> None:
    """The earlier picture stays in storage, so this can be undone."""
    image = prepare_image(path, file_hash(path))
    with recording(Change(action=Action.REPLACE_IMAGE, user=by)) as ledger:
        values = {"image_id": saved_images([image])[image.sha256].pk, "file_name": file_name}
        ledger.revise(locked(Painting, painting_id), values)


def set_deleted(*, by: User, painting_id: int, deleted: bool) -> None:
    with recording(Change(action=Action.DELETE if deleted else Action.RESTORE, user=by)) as ledger:
        ledger.revise(locked(Painting, painting_id), {"deleted": deleted})


def edit_tag(*, by: User, tag_id: int, version: int, values: dict[str, Any]) -> None:
    """`values` may have `label`, `synonyms`, `uri` and `other_uris`. An old label stays as a synonym, for imports."""
    with recording(Change(action=Action.EDIT_TAG, user=by)) as ledger:
        tag = locked_at_version(Tag, tag_id, version)
        refuse_if_merged(tag)
        ledger.change.note = label = values.get("label", tag.label)
        synonyms = synonyms_beside(label, [*values.get("synonyms", tag.synonyms), tag.label])
        ledger.revise(tag, values | {"synonyms": synonyms})
