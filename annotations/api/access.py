"""Who is asking, whether they may, and how often."""

from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import BasePermission
from rest_framework.request import Request
from rest_framework.throttling import UserRateThrottle

from annotations.accounts.models import User
from annotations.api.models import Token
from annotations.api.tokens import use_token


class TokenRequest(Request):
    """A request that `HasRole` has let through."""

    user: User


class BearerToken(TokenAuthentication):
    """The only way in. A browser's session is none, so no other site can make it call the API."""

    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        if token := use_token(key):
            return token.user, token
        raise AuthenticationFailed(_("This token is unknown, or has been revoked."))


class HasRole(BasePermission):
    """Reads the marks that pages have: `open_to` and `login_not_required`."""

    message = gettext_lazy("Your role does not allow this.")

    def has_permission(self, request: Request, view: Any) -> bool:
        operation = view.operation
        if operation is None or not operation.login_required:  # None is a 405
            return True
        return isinstance(request.user, User) and request.user.role in operation.roles


class RateLimit(UserRateThrottle):
    """For each account or, without a token, each address."""

    def get_rate(self) -> str | None:
        return f"{settings.API_RATE_LIMIT}/minute" if settings.API_RATE_LIMIT else None
