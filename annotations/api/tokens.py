"""Making, finding and revoking tokens. Only a secret's hash is stored."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta
from typing import Any

from django.db import OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.accounts.models import User
from annotations.api.models import Token
from annotations.collection.prepared import first, prepared
from annotations.core.errors import Refusal

PREFIX = "artionym_"  # so that one which has leaked into a file is easy to search for
USE_NOTED_EVERY = timedelta(minutes=10)


@transaction.atomic
def make_token(*, user: User, name: str) -> str:
    """Returns its secret, which cannot be had again."""
    if user.api_tokens.filter(name=name).exists():
        raise Refusal(
            _("You have a token called “%(name)s” already. Revoke it, or choose another name.") % {"name": name}
        )
    secret = PREFIX + secrets.token_hex(32)
    user.api_tokens.create(name=name, secret_hash=_hashed(secret))
    return secret


def revoke_token(*, user: User, token_id: int) -> None:
    user.api_tokens.filter(pk=token_id).delete()


def revoke_if_turned_off(instance: User, **signal: Any) -> None:
    """For good: an account that is turned on again must not let in whoever had its tokens."""
    if not instance.is_active:
        instance.api_tokens.all().delete()


def use_token(secret: str) -> Token | None:
    token = first(_valid_token(_hashed(secret)))
    now = timezone.now()
    if token and (token.last_used_at is None or now - token.last_used_at > USE_NOTED_EVERY):
        with suppress(OperationalError):  # on a full disk, reading still works
            Token.objects.filter(pk=token.pk).update(last_used_at=now)
    return token


@prepared
def _valid_token(secret_hash: str) -> QuerySet[Token]:
    return Token.objects.select_related("user").filter(secret_hash=secret_hash, user__is_active=True)


def _hashed(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
