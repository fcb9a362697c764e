"""The API's pages, and its addresses that are no operation."""

from csp.constants import SELF
from csp.decorators import csp_update
from django import forms
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST, require_safe

from annotations.accounts.access import UserRequest, open_to
from annotations.accounts.models import Role
from annotations.api.middleware import error_response
from annotations.api.models import Token
from annotations.api.schema import openapi
from annotations.api.tokens import make_token, revoke_token
from annotations.core.errors import Refusal
from annotations.review.forms.fields import LineField


class TokenForm(forms.Form):
    name = LineField(label=_("What is it for?"), required=True, max_length=Token.name.field.max_length)


@open_to(*Role)
@never_cache
def tokens(request: UserRequest) -> HttpResponse:
    """A new secret is shown with no redirect, for which the session would have to store it."""
    form, secret = TokenForm(request.POST or None), ""
    if form.is_valid():
        try:
            secret, form = make_token(user=request.user, name=form.cleaned_data["name"]), TokenForm()
        except Refusal as refusal:
            form.add_error("name", str(refusal))
    context = {"form": form, "secret": secret, "tokens": request.user.api_tokens.order_by("pk")}
    return render(request, "api/tokens.html", context)


@open_to(*Role)
@require_POST
def revoke(request: UserRequest, pk: int) -> HttpResponse:
    revoke_token(user=request.user, token_id=pk)
    messages.success(request, _("The token no longer works."))
    return redirect("api:tokens")


@open_to(*Role)
@require_safe
@csp_update({"img-src": [SELF, "data:", "blob:"]})  # its icons, and the pictures that calls return
def explorer(request: HttpRequest) -> HttpResponse:
    return render(request, "api/explorer.html")


@login_not_required
@csrf_exempt
@require_safe
def schema(request: HttpRequest) -> JsonResponse:
    """It says nothing of this museum, and the tools that read it seldom take a token."""
    return JsonResponse(openapi())


@login_not_required
@csrf_exempt
def unknown(request: HttpRequest, address: str) -> JsonResponse:
    """Django would add a missing slash by a redirect, which most clients follow with a GET and without their body."""
    return error_response(404, _("There is no such address. Each ends with a slash, and /api/v1/schema/ lists them."))
