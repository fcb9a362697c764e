from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from annotations.accounts.access import UserRequest
from annotations.collection.history import StaleEdit
from annotations.collection.models import Painting, Tag
from annotations.core.errors import Refusal
from annotations.review.forms.editing import EditForm


def edit_page(
    request: UserRequest,
    record: Painting | Tag,
    *,
    form_class: type[EditForm],
    save: Callable[..., None],
    then: str,
    template: str,
    context: dict[str, Any],
) -> HttpResponse:
    """Whatever keeps the edit from being saved, the page comes back with what was typed."""
    form = form_class(record, request.POST or None)
    if form.is_valid():
        try:
            save(by=request.user, version=form.version, values=form.changes())
        except StaleEdit as conflict:
            record.refresh_from_db()
            form, theirs = form.rebased(record)
            context |= {"form": form, "conflict": conflict, "theirs": theirs}
            return render(request, template, context, status=409)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        else:
            messages.success(request, _("Saved."))
            return redirect(then)
    return render(request, template, context | {"form": form})
