"""What raters do: join, answer and withdraw. None of it tells them anything about a title but its words."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from annotations.collection.images import display_bytes
from annotations.collection.prepared import first, prepared
from annotations.core.errors import Refusal
from annotations.studies.dealing import deal, items_shown_by
from annotations.studies.models import Link, Panel, Rater, Rating, Stage, Study, locked

PSEUDONYM_LETTERS = {Panel.EXPERT.value: "E", Panel.NON_EXPERT.value: "N"}


@dataclass(frozen=True)
class Answer:
    score: int | None
    comment: str
    revision: int


@dataclass(frozen=True)
class Question:
    place: int  # in the rater's own order, and the only name that they know an item by
    title: str
    answer: Answer | None


def find_link(token: str) -> Link | None:
    return first(_link(token))


def hand_size(link: Link) -> int:
    return min(items_shown_by(link).count(), link.study.hand_size)


def find_rater(link: Link, key: str) -> Rater | None:
    return first(_rater(link.pk, key, is_personal=link.is_personal))


def check_open(link: Link) -> None:
    if link.study.stage != Stage.OPEN:
        raise Refusal(_("This study has closed, and takes no more ratings."))
    if link.revoked or (link.account and not link.account.is_active):
        raise Refusal(_("This link no longer works. Ask whoever sent it for a new one."))


def check_may_join(link: Link, worker_id: str) -> None:
    check_open(link)
    # A worker's id is no secret, so it must not open their ratings.
    if worker_id and link.study.raters.filter(outside_id=worker_id).exists():
        raise Refusal(_("This worker id has begun the study in another browser. Open the link there to carry on."))
    if link.cap is not None and link.raters.count() >= link.cap:
        raise Refusal(_("This study has all the raters it needs. Thank you for offering."))
    if not items_shown_by(link).exists():
        raise Refusal(_("None of this study’s pictures may be shown through this link."))


@transaction.atomic
def join(*, link: Link, key: str, worker_id: str = "") -> Rater:
    """Records consent and deals a hand. The same `key` again gives the same rater."""
    link.study = locked(link.study)
    if rater := find_rater(link, key):
        return rater
    check_may_join(link, worker_id)
    if Rater.objects.filter(key=key).exists():
        raise Refusal(_("This form was made for another link. Open your link again."))
    (pseudonym,) = new_pseudonyms(link.study, [link.panel])
    return link.raters.create(
        study=link.study, panel=link.panel, pseudonym=pseudonym, outside_id=worker_id, key=key, hand=deal(link)
    )


def new_pseudonyms(study: Study, panels: Collection[str]) -> list[str]:
    """Such as E1, N2, E3. A number is never used again. The study must be locked."""
    first = study.raters_numbered + 1
    study.raters_numbered += len(panels)
    study.save(update_fields=["raters_numbered"])
    return [f"{PSEUDONYM_LETTERS[panel]}{number}" for number, panel in enumerate(panels, first)]


def questions(link: Link, rater: Rater) -> list[Question]:
    titles = dict(items_shown_by(link).filter(pk__in=rater.hand).values_list("pk", "title"))
    given = rater.ratings.values_list("item", "score", "comment", "revision")
    answers = {item: Answer(score, comment, revision) for item, score, comment, revision in given}
    return [Question(place, titles[item], answers.get(item)) for place, item in enumerate(rater.hand) if item in titles]


def _item_at(rater: Rater, place: int) -> int:
    """For as long as their link is open."""
    if rater.link is None or not 0 <= place < len(rater.hand):
        raise Refusal(_("This questionnaire has no such title."))
    check_open(rater.link)
    return rater.hand[place]


def picture_at(link: Link, rater: Rater, place: int) -> bytes:
    """The display rendition has no metadata, and goes without its name, which is the original's hash."""
    item = items_shown_by(link).filter(pk=_item_at(rater, place)).select_related("sampled__image").first()
    if item is None or item.sampled.image is None:
        raise Refusal(_("This picture may no longer be shown."))
    return display_bytes(item.sampled.image)


@transaction.atomic
def record_answer(*, rater: Rater, place: int, answer: Answer, seconds: float | None) -> None:
    """An answer that arrives twice, or after a later one, changes nothing."""
    current = first(_locked_rater(rater.pk))
    if current is None:
        raise Refusal(_("You have withdrawn from this study."))
    item = _item_at(current, place)
    given = {"score": answer.score, "comment": answer.comment, "revision": answer.revision}
    if stored := first(_rating(rater.pk, item)):
        Rating.objects.filter(pk=stored, revision__lt=answer.revision).update(**given)
    else:
        Rating.objects.create(rater=rater, item_id=item, seconds=seconds, **given)


@transaction.atomic
def erase_rater(*, rater: Rater) -> None:
    """With their ratings, comments and exclusions, and with the personal link that bears their name."""
    locked(rater.study)
    if Rater.objects.select_for_update().filter(pk=rater.pk).exists():
        (rater.link if rater.link and rater.link.is_personal else rater).delete()
        Study.objects.filter(pk=rater.study_id).update(withdrawals=F("withdrawals") + 1)


@prepared
def _link(token: str) -> QuerySet[Link]:
    return Link.objects.select_related("study", "account").filter(token=token)


@prepared
def _rater(link: int, key: str, *, is_personal: bool) -> QuerySet[Rater]:
    raters = Rater.objects.filter(link=link)
    return raters if is_personal else raters.filter(key=key)


@prepared
def _locked_rater(pk: int) -> QuerySet[Rater]:
    return Rater.objects.select_for_update(of=["self"]).select_related("link__study").filter(pk=pk)


@prepared
def _rating(rater: int, item: int) -> QuerySet[Rating, int]:
    return Rating.objects.filter(rater=rater, item=item).values_list("pk", flat=True)
