from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from annotations.accounts import services
from annotations.accounts.access import UserRequest, open_to
from annotations.accounts.forms import AccessForm, InvitationForm, NewAccountForm
from annotations.accounts.models import AccountLink, Role, User
from annotations.core.http import refusals_shown, works_only_here


@login_not_required
@never_cache
@sensitive_post_parameters()
def follow_link(request: HttpRequest, token: str) -> HttpResponse:
    link = services.find_link(token)
    if link is None:
        return render(request, "accounts/link_expired.html", status=404)
    data = request.POST or None
    form = SetPasswordForm(link.user, data) if link.user else NewAccountForm(data)
    if form.is_valid():
        with refusals_shown(request):
            user = form.save(commit=False)
            services.use_link(link=link, user=user)
            login(request, user, backend="django.contrib.auth.backends.ModelBackend")
        return redirect("home")
    return render(request, "accounts/link.html", {"form": form, "link": link})


@open_to(*Role)
@sensitive_post_parameters()
def change_password(request: UserRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, _("Your password is changed."))
        return redirect("home")
    return render(request, "accounts/password.html", {"form": form})


@open_to(Role.ADMIN)
@never_cache
def people(request: UserRequest) -> HttpResponse:
    form = InvitationForm(request.POST or None)
    if form.is_valid():
        path = services.invite(by=request.user, **form.cleaned_data)
        return _show_once(request, path, form.cleaned_data["invitee"])
    link, link_for = request.session.pop("new_link", ("", ""))
    context = {
        "form": form,
        "people": User.objects.order_by("-is_active", "username"),
        "invitations": AccountLink.objects.usable().invitations().order_by("expires_at"),
        "roles": Role.choices,
        "link": link,
        "link_for": link_for,
        "link_is_local": works_only_here(link),
    }
    return render(request, "accounts/people.html", context)


@open_to(Role.ADMIN)
@require_POST
def reset_password(request: UserRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk, is_active=True)
    path = services.password_reset_link(by=request.user, user=user)
    return _show_once(request, path, user.username)


@open_to(Role.ADMIN)
@require_POST
def set_access(request: UserRequest, pk: int) -> HttpResponse:
    user = get_object_or_404(User, pk=pk)
    form = AccessForm(request.POST)
    if form.is_valid():
        with refusals_shown(request):
            services.set_access(user=user, **form.cleaned_data)
            messages.success(request, _("Saved the access of %(name)s.") % {"name": user})
    return redirect("home" if user == request.user and not user.is_admin else "accounts:people")


@open_to(Role.ADMIN)
@require_POST
def withdraw_invitation(request: UserRequest, pk: int) -> HttpResponse:
    AccountLink.objects.invitations().filter(pk=pk).delete()
    messages.success(request, _("The invitation no longer works."))
    return redirect("accounts:people")


def _show_once(request: HttpRequest, path: str, link_for: str) -> HttpResponse:
    """After a redirect, so that reloading the page makes no second link."""
    link = settings.BASE_URL + path if settings.BASE_URL else request.build_absolute_uri(path)
    request.session["new_link"] = (link, link_for)
    return redirect("accounts:people")
