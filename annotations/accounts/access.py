"""Who may open what. A view is for staff unless it says otherwise."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.utils.cache import patch_cache_control
from django_htmx.http import HttpResponseClientRefresh
from django_htmx.middleware import HtmxDetails

from annotations.accounts.models import STAFF, Role, User

View = TypeVar("View", bound=Callable[..., HttpResponseBase])


class UserRequest(HttpRequest):
    """A request that `RoleMiddleware` has let through."""

    user: User
    htmx: HtmxDetails


def open_to(*roles: Role) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.roles = frozenset(roles)  # type: ignore[attr-defined]
        return view

    return mark


def throttled_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """Every casing of a name signs in, so all must share one count of failures."""
    return User.normalize_username((credentials or request.POST).get("username", "")).strip().lower()


class RoleMiddleware(LoginRequiredMiddleware):
    def process_view(self, request: Any, view: Callable[..., Any], *args: Any) -> HttpResponseBase | None:
        if not getattr(view, "login_required", True):
            return None
        if not request.user.is_authenticated:
            # Part of a page must not be filled with the sign-in form.
            return HttpResponseClientRefresh() if request.htmx else self.handle_no_permission(request, view)
        if request.user.role not in getattr(view, "roles", STAFF):
            raise PermissionDenied
        return None

    def process_response(self, request: HttpRequest, response: HttpResponseBase) -> HttpResponseBase:
        if not response.has_header("Cache-Control"):
            patch_cache_control(response, private=True, no_cache=True)
        return response
