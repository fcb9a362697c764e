import hashlib
import secrets
from datetime import timedelta
from typing import Any

from axes.utils import reset as forget_failed_logins
from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.accounts.models import AccountLink, Role, User
from annotations.core.errors import Refusal

LINK_LIFETIME = timedelta(days=7)


def active_admins() -> QuerySet[User]:
    return User.objects.filter(role=Role.ADMIN, is_active=True)


def find_link(token: str) -> AccountLink | None:
    return AccountLink.objects.usable().filter(token_hash=_hashed(token)).first()


@transaction.atomic
def first_admin_link() -> str | None:
    """The path that creates the first admin, or None once there is one. Earlier such links stop working."""
    if active_admins().exists():
        return None
    AccountLink.objects.invitations().filter(made_by=None).delete()
    return _new_link(role=Role.ADMIN)


def invite(*, by: User, invitee: str, role: str) -> str:
    return _new_link(made_by=by, invitee=invitee, role=role)


@transaction.atomic
def password_reset_link(*, by: User | None, user: User) -> str:
    user.reset_links.all().delete()
    return _new_link(made_by=by, user=user)


@transaction.atomic
def use_link(*, link: AccountLink, user: User) -> None:
    """Saves `user`, who carries the password just chosen."""
    used, _by_model = AccountLink.objects.usable().filter(pk=link.pk).delete()
    if not used:
        raise Refusal(_("This link has just been used or withdrawn."))
    if link.user_id:
        user.save(update_fields=["password"])
    else:
        user.role = link.role
        user.save()
    forget_failed_logins(username=user.username.lower())


@transaction.atomic
def set_access(*, user: User, role: str, is_active: bool) -> None:
    admins = list(active_admins().select_for_update())
    stays_admin = is_active and role == Role.ADMIN
    if admins == [user] and not stays_admin:
        raise Refusal(_("%(name)s is the only admin. Make someone else an admin first.") % {"name": user})
    user.role, user.is_active = role, is_active
    user.save(update_fields=["role", "is_active"])
    if not stays_admin:
        user.links_made.all().delete()  # or a former admin could let themselves back in
    if not is_active:
        user.reset_links.all().delete()


@transaction.atomic
def recover_admin(*, username: str | None) -> str:
    if link := first_admin_link():
        return link
    candidates = User.objects.filter(role=Role.ADMIN, username__iexact=username) if username else active_admins()
    if len(candidates) != 1:
        names = ", ".join(active_admins().order_by("username").values_list("username", flat=True))
        raise Refusal(_("Name one of the admins: %(names)s") % {"names": names})
    set_access(user=candidates[0], role=Role.ADMIN, is_active=True)
    forget_failed_logins(username=candidates[0].username.lower())
    return password_reset_link(by=None, user=candidates[0])


def _new_link(**fields: Any) -> str:
    token = secrets.token_urlsafe(32)
    AccountLink.objects.create(token_hash=_hashed(token), expires_at=timezone.now() + LINK_LIFETIME, **fields)
    return reverse("accounts:link", args=[token])


def _hashed(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
