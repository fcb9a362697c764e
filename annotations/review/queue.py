"""Deals paintings out, so that no two catalogers work on the same one."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.models import Action, Painting, PaintingQuerySet, Revision
from annotations.collection.undo import undo
from annotations.core.errors import Refusal
from annotations.review.models import Hold, Order, Preference, Skip
from annotations.suggestions.pipeline import HAS_SUGGESTIONS

HOLD_TIME = timedelta(minutes=15)
_SORTED_BY = {
    Order.AS_ADDED: ["pk"],
    Order.CERTAIN: ["-suggestions__certainty", "pk"],
    Order.INFORMATIVE: ["-suggestions__informativeness", "pk"],
}


def awaiting_review() -> PaintingQuerySet:
    return Painting.objects.filter(HAS_SUGGESTIONS, deleted=False, reviewed=False).order_by("pk")


def skipped_by(user: User) -> PaintingQuerySet:
    return awaiting_review().filter(skips__user=user)


@transaction.atomic
def next_painting(*, user: User) -> Painting | None:
    """Her own hold first, then a free painting, and last one that a colleague has merely preloaded."""
    mine = _in_force().filter(user=user).order_by("-is_open").values_list("painting", flat=True)
    candidates = _candidates(user)
    painting = (
        next((held for pk in mine if (held := candidates.filter(pk=pk).first())), None)
        or candidates.exclude(pk__in=_in_force().values("painting")).first()
        or candidates.exclude(pk__in=_in_force().filter(is_open=True).values("painting")).first()
    )
    if painting:
        user.holds.filter(is_open=True).delete()
        _hold(painting, user, is_open=True)
    return painting


@transaction.atomic
def open_painting(*, user: User, painting: Painting) -> tuple[User | None, Painting | None]:
    """Holds it and the one to follow. Returns a colleague who has it open already, and that next one."""
    user.holds.all().delete()
    colleague = _in_force().filter(painting=painting, is_open=True).first()
    if colleague is None:
        _hold(painting, user, is_open=True)
    upcoming = _candidates(user).exclude(pk__in=_in_force().values("painting")).select_related("image").first()
    if upcoming:
        _hold(upcoming, user, is_open=False)
    return (colleague.user if colleague else None), upcoming


@transaction.atomic
def skip(*, user: User, painting: Painting) -> None:
    """Sets it aside for this cataloger alone."""
    Skip.objects.update_or_create(user=user, painting=painting, defaults={"made_at": timezone.now()})
    user.holds.filter(painting=painting).delete()


def order_of(user: User) -> Order:
    return Order(Preference.objects.filter(user=user).values_list("order", flat=True).first() or Order.AS_ADDED)


@transaction.atomic
def reorder(*, user: User, order: Order) -> None:
    Preference.objects.update_or_create(user=user, defaults={"order": order})
    user.holds.all().delete()


def forget_skips(*, user: User) -> None:
    user.skips.all().delete()


def last_decision(user: User) -> Revision | None:
    decided = Revision.objects.undoable().filter(change__user=user, change__action=Action.REVIEW)
    return decided.select_related("change", "painting").order_by("change").last()


@transaction.atomic
def take_back_last_step(*, user: User) -> tuple[Painting, Revision | None]:
    """Undoes her latest decision or skip. Returns its painting and, for a decision, what was undone."""
    revision = last_decision(user)
    skipped = user.skips.filter(painting__in=awaiting_review()).order_by("made_at").last()
    if skipped and (revision is None or skipped.made_at > revision.change.made_at):
        skipped.delete()
        return skipped.painting, None
    if revision is None or revision.painting is None:
        raise Refusal(_("There is nothing to undo."))
    undo(by=user, revisions=Revision.objects.filter(pk=revision.pk))
    return revision.painting, revision


def _candidates(user: User) -> PaintingQuerySet:
    paintings = awaiting_review().exclude(skips__user=user).order_by(*_SORTED_BY[order_of(user)])
    return paintings.select_for_update(skip_locked=True, of=["self"])


def _in_force() -> QuerySet[Hold]:
    return Hold.objects.filter(until__gt=timezone.now())


def _hold(painting: Painting, user: User, *, is_open: bool) -> None:
    Hold(painting=painting, user=user, until=timezone.now() + HOLD_TIME, is_open=is_open).save()
