"""Deals paintings out, so that no two catalogers work on the same one."""

from datetime import datetime, timedelta

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, QuerySet, Subquery
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.collection.bulk import delete_rows, replacing, write_rows
from annotations.collection.models import Action, Change, Painting, PaintingQuerySet, Revision
from annotations.collection.prepared import first, prepared
from annotations.collection.undo import undo
from annotations.core.errors import Refusal
from annotations.review.models import Hold, Order, Preference, Skip
from annotations.suggestions.models import Suggestions

HOLD_TIME = timedelta(minutes=15)
_HIGHEST_FIRST = {Order.CERTAIN: "-certainty", Order.INFORMATIVE: "-informativeness"}


def awaiting_review() -> PaintingQuerySet:
    # As a join, PostgreSQL expects next to no painting to match its suggestions' picture, and reads them all.
    suggested_for = Suggestions.objects.filter(pk=OuterRef("pk")).values("image")
    return Painting.objects.present().filter(reviewed=False, image=Subquery(suggested_for)).order_by("pk")


def skipped_by(user: User) -> PaintingQuerySet:
    return awaiting_review().filter(skips__user=user)


@transaction.atomic(savepoint=False)
def next_painting(*, user: User) -> Painting | None:
    """Her own hold first, then a free painting, and last one that a colleague has merely preloaded."""
    now = timezone.now()
    painting = first(_held_by(user.pk, now))
    if painting is None:
        order = order_of(user)
        painting = first(_free(user.pk, now, order=order) or _free(user.pk, now, order=order, or_preloaded=True))
    if painting:
        _hold(user, open=painting)
    return painting


@transaction.atomic
def open_painting(*, user: User, painting: Painting) -> tuple[User | None, Painting | None]:
    """Holds it and the one to follow. Returns a colleague who has it open already, and that next one."""
    now = timezone.now()
    colleague = first(_colleague_at(painting.pk, user.pk, now))
    upcoming = first(_upcoming(user.pk, now, painting.pk, order=order_of(user)))
    _hold(user, open=None if colleague else painting, preloaded=upcoming)
    return colleague, upcoming


@transaction.atomic
def skip(*, user: User, painting: Painting) -> None:
    """Sets it aside for this cataloger alone."""
    Skip.objects.update_or_create(user=user, painting=painting, defaults={"made_at": timezone.now()})
    user.holds.filter(painting=painting).delete()


def order_of(user: User) -> Order:
    return Order(first(_preferred_order(user.pk)) or Order.AS_ADDED)


@transaction.atomic
def reorder(*, user: User, order: Order) -> None:
    Preference.objects.update_or_create(user=user, defaults={"order": order})
    user.holds.all().delete()


def forget_skips(*, user: User) -> None:
    user.skips.all().delete()


def last_decision(user: User) -> Revision | None:
    return first(_last_decision(user.pk))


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


def _hold(user: User, *, open: Painting | None, preloaded: Painting | None = None) -> None:
    """In place of all that she held."""
    until = connection.ops.adapt_datetimefield_value(timezone.now() + HOLD_TIME)
    holds = [(each.pk, user.pk, until, each is open) for each in (open, preloaded) if each]
    delete_rows(Hold, ["user"], [(user.pk,)])
    taken_over = replacing(Hold, ["user_id", "until", "is_open"])
    write_rows(Hold, ["painting", "user", "until", "is_open"], holds, on_conflict=taken_over)


def _candidates(user: int) -> PaintingQuerySet:
    return awaiting_review().exclude(skips__user=user).select_related("image")


def _first_of(candidates: PaintingQuerySet, order: Order) -> PaintingQuerySet:
    if order == Order.AS_ADDED:
        return candidates[:1]
    # Down the suggestions' index. Given a join, either database would sort all the candidates.
    candidate = Subquery(candidates.filter(pk=OuterRef("pk")).values("pk"))
    best = Suggestions.objects.filter(pk=candidate).order_by(_HIGHEST_FIRST[order], "pk")
    return Painting.objects.filter(pk=best.values("pk")[:1]).select_related("image")


def _in_force(now: datetime) -> QuerySet[Hold]:
    return Hold.objects.filter(until__gt=now)


@prepared
def _held_by(user: int, now: datetime) -> PaintingQuerySet:
    return _candidates(user).filter(hold__user=user, hold__until__gt=now).order_by("-hold__is_open")[:1]


@prepared
def _free(user: int, now: datetime, *, order: Order, or_preloaded: bool = False) -> PaintingQuerySet:
    held = _in_force(now).filter(is_open=True) if or_preloaded else _in_force(now)
    return _first_of(_candidates(user).exclude(pk__in=held.values("painting")), order)


@prepared
def _upcoming(user: int, now: datetime, shown: int, *, order: Order) -> PaintingQuerySet:
    held = _in_force(now).exclude(user=user).values("painting")
    return _first_of(_candidates(user).exclude(pk__in=held).exclude(pk=shown), order)


@prepared
def _colleague_at(painting: int, user: int, now: datetime) -> QuerySet[User]:
    return User.objects.filter(holds__in=_in_force(now).filter(painting=painting, is_open=True)).exclude(pk=user)


@prepared
def _preferred_order(user: int) -> QuerySet[Preference, str]:
    return Preference.objects.filter(user=user).values_list("order", flat=True)


@prepared
def _last_decision(user: int) -> QuerySet[Revision]:
    standing = Revision.objects.filter(undone=False)
    reviews = Change.objects.filter(Exists(standing.filter(change=OuterRef("pk"))), user=user, action=Action.REVIEW)
    return standing.filter(change=reviews.order_by("-pk").values("pk")[:1]).select_related("change", "painting")
