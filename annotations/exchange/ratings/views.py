from pathlib import Path

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import TemporaryUploadedFile
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _

from annotations.accounts.access import UserRequest, open_to
from annotations.accounts.models import Role
from annotations.core.errors import Refusal
from annotations.core.http import under_its_own_name
from annotations.core.text import one_line
from annotations.exchange.ratings.importing import add_ratings, import_study
from annotations.exchange.ratings.reading import MAX_MEGABYTES, read_ratings
from annotations.studies.models import Study


class RatingsForm(forms.Form):
    file = forms.FileField(label=_("File"), max_length=120, widget=forms.FileInput({"accept": ".csv,.tsv,.txt,.xlsx"}))


@open_to(Role.ADMIN)
def upload(request: UserRequest, pk: int | None = None) -> HttpResponse:
    study = None if pk is None else get_object_or_404(Study, pk=pk)
    form = RatingsForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        try:
            return redirect("studies:statistics", _import(request, form.cleaned_data["file"], study).pk)
        except Refusal as refusal:
            form.add_error(None, str(refusal))
    return render(request, "studies/import.html", {"form": form, "study": study, "max_megabytes": MAX_MEGABYTES})


def _import(request: UserRequest, file: TemporaryUploadedFile, study: Study | None) -> Study:
    with under_its_own_name(file) as path:
        sheet = read_ratings(path)
    if study:
        added = add_ratings(by=request.user, study=study, sheet=sheet)
        counts = {"added": added, "known": len(sheet.answers) - added}
        outcome = _("Ratings added: %(added)s. Here already: %(known)s.") % counts
    else:
        study = import_study(by=request.user, name=one_line(Path(sheet.name).stem), sheet=sheet)
        found = study.paintings.filter(painting__isnull=False).count()
        counts = {"count": len(sheet.answers), "all": len(sheet.paintings), "found": found}
        outcome = _("Ratings imported: %(count)s. Of their %(all)s paintings, this collection has %(found)s.") % counts
    messages.success(request, " ".join([outcome, *sheet.notes]))
    return study
