"""Each page comes with its sentences and tables. Its charts, which take longer, follow."""

from django.http import Http404, HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.text import slugify

from annotations.accounts.access import UserRequest
from annotations.studies import tidy
from annotations.studies.forms import ChoiceForm
from annotations.studies.models import Study
from annotations.studies.results import sections
from annotations.studies.results.findings import Finding
from annotations.studies.results.observations import Observations
from annotations.studies.results.sections import SECTIONS
from annotations.studies.views.downloads import download, ratings_download
from annotations.studies.views.studies import of_a_study, waiting


@of_a_study
def statistics(request: UserRequest, study: Study, section: str = "groups") -> HttpResponse:
    form, findings = _findings(request, study, section)
    context = {"study": study, "tab": "statistics", "sections": SECTIONS, "section": section, "form": form}
    context |= {"findings": findings, **study.paintings.tally(), **waiting(study)}
    context["excluded"] = study.raters.filter(excluded=True).count()
    return render(request, "studies/statistics.html", context)


@of_a_study
def finding(request: UserRequest, study: Study, section: str, key: str, suffix: str) -> HttpResponse:
    choices, findings = _findings(request, study, section)
    found = next((each for each in findings if each.key == key), Finding(key, "", []))
    about = [choices.initial[name] for name in choices.fields if name != "metric"]  # which the key names already
    name = f"{slugify(' '.join([key, *about]))}.{suffix}"
    if found.chart and suffix == "html":
        return render(request, "parts/chart.html", {"chart": found.chart})
    if found.chart and suffix == "svg":
        return download(study, name, found.chart.for_a_file.svg)
    if found.table and suffix in ("csv", "tex"):
        return download(study, name, found.table.as_csv() if suffix == "csv" else found.table.as_latex())
    raise Http404


@of_a_study
def methods(request: UserRequest, study: Study) -> HttpResponse:
    context = {"tab": "statistics", "sections": SECTIONS, "section": "methods", **sections.methods(study)}
    return render(request, "studies/methods_page.html", context)


@of_a_study
def report(request: UserRequest, study: Study) -> HttpResponse:
    return download(study, "report.html", render_to_string("studies/report.html", sections.report(study)))


@of_a_study
def ratings_file(request: UserRequest, study: Study) -> StreamingHttpResponse:
    return ratings_download(study)


@of_a_study
def blank_sheet(request: UserRequest, study: Study) -> HttpResponse:
    return download(study, "blank-sheet.csv", tidy.blank_sheet(study).as_csv())


def _findings(request: UserRequest, study: Study, section: str) -> tuple[ChoiceForm, list[Finding]]:
    if section not in SECTIONS:
        raise Http404
    form = ChoiceForm(request.GET, study, SECTIONS[section].choices)
    return form, SECTIONS[section].findings(Observations.of(study), form.choice)
