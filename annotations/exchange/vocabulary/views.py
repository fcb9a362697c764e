import io

from django import forms
from django.http import FileResponse, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from annotations.accounts.access import UserRequest
from annotations.collection.outcomes import Outcome
from annotations.core.errors import Refusal
from annotations.core.http import under_its_own_name
from annotations.exchange.vocabulary.loading import MAX_MEGABYTES, MAX_TERMS, SUFFIXES, Report, load_vocabulary
from annotations.exchange.vocabulary.sheets import write_terms

ENTRIES_SHOWN = 500  # of each outcome


class LoadForm(forms.Form):
    file = forms.FileField(label=_("File"), max_length=120, widget=forms.FileInput({"accept": ",".join(SUFFIXES)}))
    language = forms.RegexField(
        r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8})*$",
        label=_("Language of a SKOS file's labels"),
        required=False,
        strip=True,
        help_text=_("A code such as en, nl or pt-BR. If empty: this site's language, or else the file's commonest."),
        error_messages={"invalid": _("Give the language's code, such as en, nl or pt-BR.")},
    )


def load(request: UserRequest) -> HttpResponse:
    form = LoadForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with under_its_own_name(form.cleaned_data["file"]) as path:
            try:
                report = load_vocabulary(by=request.user, path=path, language=form.cleaned_data["language"])
            except Refusal as refusal:
                form.add_error(None, str(refusal))
            else:
                context = {"report": report, "groups": _groups(report), "shown": ENTRIES_SHOWN}
                return render(request, "exchange/vocabulary/report.html", context)
    limits = {"max_megabytes": MAX_MEGABYTES, "max_terms": MAX_TERMS}
    return render(request, "exchange/vocabulary/load.html", {"form": form, **limits})


def download(request: UserRequest) -> FileResponse:
    file = io.BytesIO()
    write_terms(file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename="vocabulary.csv", content_type="text/csv; charset=utf-8")


def _groups(report: Report) -> list[dict[str, object]]:
    """By outcome, and in each the terms with remarks first."""
    entries = sorted(report.entries, key=lambda placed: not placed[1].remarks)
    return [
        {
            "outcome": outcome,
            "count": len(some),
            "remarked": sum(bool(entry.remarks) for _place, entry in some),
            "entries": some[:ENTRIES_SHOWN],
        }
        for outcome in (Outcome.REFUSED, Outcome.ADDED, Outcome.UPDATED, Outcome.UNCHANGED)
        if (some := [(place, entry) for place, entry in entries if entry.outcome == outcome])
    ]
