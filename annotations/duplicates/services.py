"""What catalogers do about duplicates."""

from collections.abc import Collection

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection import bulk
from annotations.collection.models import Change, Painting, PaintingQuerySet
from annotations.collection.services import set_deleted
from annotations.core.errors import Refusal
from annotations.duplicates.models import Distinction


@transaction.atomic
def delete_copy(*, by: User, painting_id: int, among: Collection[int]) -> Change:
    """Never the last of them, which two catalogers who each delete another would otherwise lose."""
    present = _found(Painting.objects.present(), {painting_id, *among})
    if painting_id not in present:
        raise Refusal(_("That painting is deleted already."))
    if len(present) == 1:
        raise Refusal(_("Its duplicates have been deleted meanwhile, so this painting was kept."))
    set_deleted(by=by, painting_id=painting_id, deleted=True)
    return Change.objects.filter(revisions__painting=painting_id).latest("pk")


@transaction.atomic
def tell_apart(*, by: User, among: Collection[int], apart: Collection[int] = ()) -> Distinction:
    """Each of `apart`, or else every one, is a different work from all the others."""
    every = {*among, *apart}
    if len(every) < 2:
        raise Refusal(_("It takes two paintings or more to tell them apart."))
    if unknown := every - _found(Painting.objects.filter(withdrawn=False), every):
        raise Refusal(_("There is no painting %(id)s.") % {"id": min(unknown)})
    return Distinction.objects.create(user=by, among=sorted(every), apart=sorted(set(apart) or every))


def take_back(*, distinction_id: int) -> None:
    Distinction.objects.filter(pk=distinction_id).delete()


def _found(paintings: PaintingQuerySet, ids: set[int]) -> set[int]:
    return set(paintings.filter(pk__in=bulk.among(ids)).values_list("pk", flat=True))
