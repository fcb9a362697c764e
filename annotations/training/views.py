from collections import Counter
from typing import Any

from django.contrib import messages
from django.db.models import Count
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from annotations.accounts.access import UserRequest, open_to
from annotations.accounts.models import Role
from annotations.collection.models import Painting
from annotations.core.charts import Chart
from annotations.core.errors import Refusal
from annotations.core.http import redirect_back, refusals_shown, reload_when
from annotations.core.tables import shown
from annotations.jobs.models import Batch
from annotations.jobs.overview import summaries
from annotations.jobs.services import jobs_of
from annotations.suggestions import versions
from annotations.suggestions.models import Kind, ModelVersion
from annotations.suggestions.recipes import DEFAULT_ENGINE, DESCRIPTIONS, RECIPES
from annotations.training import reports, services, tasks
from annotations.training.forms import PolicyForm, SettingsForm, StyleGroupForms
from annotations.training.models import Evaluation, Policy
from annotations.training.overview import answers_to, standing
from annotations.training.styles import OTHER, StyleGroups, save_style_groups
from annotations.training.trainer import GoesLive


def models(request: UserRequest) -> HttpResponse:
    sections = []
    for kind in Kind:
        state = standing(kind)
        received = state.answers.receptions
        metric, decimals = reports.main_metric(kind)
        scores = dict(Evaluation.objects.filter(version__kind=kind).values_list("version", "score"))
        listed = ModelVersion.objects.finished().filter(kind=kind).defer("curves").order_by("-number")
        rows = [(version, shown(scores.get(version.pk), decimals), received[version.name]) for version in listed]
        sections.append({"name": kind.label, "standing": state, "metric": metric, "rows": rows})
    return render(request, "training/models.html", {"sections": sections})


def progress(request: UserRequest, kind: str) -> HttpResponse:
    state = standing(kind)
    if state.training is None:
        return reload_when(True)
    return render(request, "training/progress.html", {"standing": state, "charts": reports.loss_charts(state.training)})


@open_to(Role.ADMIN)
def retrain(request: UserRequest, kind: str) -> HttpResponse:
    live = versions.live_version(kind)
    chosen = request.POST.get("engine") or (live.engine if live.engine in RECIPES[kind] else DEFAULT_ENGINE)
    forms = {
        name: SettingsForm(recipe, request.POST if request.POST and name == chosen else None, prefix=name)
        for name, recipe in RECIPES[kind].items()
    }
    if chosen in forms and forms[chosen].is_valid():
        goes_live = GoesLive.IF_NO_WORSE if "if_no_worse" in request.POST else GoesLive.ON_A_WORD
        try:
            settings = forms[chosen].cleaned_data
            services.start_training(by=request.user, kind=kind, engine=chosen, settings=settings, goes_live=goes_live)
            return redirect("training:models")
        except Refusal as refusal:
            messages.error(request, str(refusal))
    context = {
        "standing": standing(kind),
        "engines": [(name, DESCRIPTIONS[kind][name], form) for name, form in forms.items()],
        "chosen": chosen,
    }
    return render(request, "training/retrain.html", context)


@open_to(Role.ADMIN)
def policy(request: UserRequest, kind: str) -> HttpResponse:
    form = PolicyForm(request.POST or None, instance=Policy.objects.filter(kind=kind).first() or Policy(kind))
    if form.is_valid():
        form.save()
        services.retrain_if_due()
        return redirect("training:models")
    return render(request, "training/policy.html", {"form": form, "kind": kind})


def version(request: UserRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion.objects.finished(), pk=pk)
    asked = jobs_of(tasks.evaluate).not_done().filter(arguments={"version_id": pk})
    jobs = summaries(Batch.objects.filter(pk__in=asked.values("batch")))
    context: dict[str, Any] = {"version": version, "jobs": jobs}
    if request.htmx:  # the page waits for an evaluation
        return render(request, "training/evaluating.html", context) if jobs else reload_when(True)
    context |= {
        "live": versions.live_version(version.kind),
        "is_usable": versions.is_usable(version),
        "reception": answers_to(version.kind).receptions[version.name],
        "charts": range(len(_charts(version))),
    }
    if evaluation := Evaluation.objects.filter(version=version).first():
        context |= {"evaluation": evaluation, "verdict": reports.verdict(evaluation)}
        if evaluation.paintings:
            context |= {"comparison": reports.comparison(evaluation), "tables": reports.details(evaluation)[0]}
    return render(request, "training/version.html", context)


def chart(request: UserRequest, pk: int, number: int) -> HttpResponse:
    charts = _charts(get_object_or_404(ModelVersion, pk=pk))
    if number >= len(charts):
        raise Http404
    return render(request, "parts/chart.html", {"chart": charts[number]})


def _charts(version: ModelVersion) -> list[Chart]:
    evaluation = Evaluation.objects.filter(version=version, paintings__gt=0).first()
    return [*(reports.details(evaluation)[1] if evaluation else []), *reports.loss_charts(version)]


@open_to(Role.ADMIN)
@require_POST
def promote(request: UserRequest, pk: int) -> HttpResponse:
    version = get_object_or_404(ModelVersion, pk=pk)
    with refusals_shown(request):
        versions.promote(by=request.user, version=version)
        messages.success(request, _("%(version)s is live. Open suggestions are being renewed.") % {"version": version})
    return redirect("training:models")


@open_to(Role.ADMIN)
@require_POST
def evaluate(request: UserRequest, pk: int) -> HttpResponse:
    with refusals_shown(request):
        services.start_evaluation(version=get_object_or_404(ModelVersion, pk=pk))
    return redirect_back(request)


@open_to(Role.ADMIN)
@require_POST
def cancel(request: UserRequest, pk: int) -> HttpResponse:
    if version := ModelVersion.objects.filter(pk=pk).first():  # a second click finds it gone
        with refusals_shown(request):
            services.discard(version=version)
    return redirect("training:models")


@open_to(Role.ADMIN)
def style_groups(request: UserRequest) -> HttpResponse:
    groups = StyleGroups.current()
    initial = [{"name": name, "styles": "\n".join(styles)} for name, styles in groups.styles.items()]
    forms = StyleGroupForms(request.POST) if request.POST else StyleGroupForms(initial=initial)
    if "reset" in request.POST or forms.is_valid():
        filled = [] if "reset" in request.POST else [row for row in forms.cleaned_data if row.get("styles")]
        with refusals_shown(request):
            save_style_groups(groups=[(row["name"], row["styles"]) for row in filled])
            messages.success(request, _("Saved. Evaluate a version again to see its scores by these groups."))
            return redirect("training:styles")
    counts = Counter(dict(Painting.objects.exclude(style="").values_list("style").annotate(Count("pk"))))
    counts -= Counter(Painting.objects.restorable().values_list("style", flat=True))  # so that the index suffices
    others = [(style, count) for style, count in counts.most_common() if groups.group_of(style) == OTHER]
    return render(request, "training/styles.html", {"forms": forms, "others": others})
