"""The ways into a study."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.core.errors import Refusal
from annotations.studies.models import Link, Stage, Study


def add_open_link(*, study: Study, panel: str) -> Link:
    _require_open(study)
    return study.links.create(panel=panel)


def invite(*, study: Study, invitees: Sequence[str], panel: str, shows_restricted: bool = False) -> list[Link]:
    _require_open(study)
    return Link.objects.bulk_create(
        Link(study=study, invitee=invitee, panel=panel, shows_restricted=shows_restricted) for invitee in invitees
    )


def set_terms(*, link: Link, cap: int | None, completion_code: str) -> None:
    """Those who have begun may finish, whatever the cap."""
    Link.objects.filter(pk=link.pk).update(cap=cap, completion_code=completion_code)


def set_revoked(*, link: Link, revoked: bool) -> None:
    """The ratings that came through it stay."""
    Link.objects.filter(pk=link.pk).update(revoked=revoked)


def studies_open_to(account: User) -> QuerySet[Study]:
    own = Link.objects.filter(account=account)
    is_invited = ~Q(accounts_panel="") | Q(pk__in=own.values("study"))
    return Study.objects.filter(is_invited, stage=Stage.OPEN).exclude(pk__in=own.filter(revoked=True).values("study"))


@transaction.atomic
def link_of_account(*, study: Study, account: User) -> Link:
    if not studies_open_to(account).filter(pk=study.pk).exists():
        raise Refusal(_("This study is no longer open to you."))
    personal = {"invitee": account.username, "panel": study.accounts_panel}
    return Link.objects.get_or_create(study=study, account=account, defaults=personal)[0]


def _require_open(study: Study) -> None:
    if study.stage != Stage.OPEN:
        raise Refusal(_("Links can be made only while the study is open."))
