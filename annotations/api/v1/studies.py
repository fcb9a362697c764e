"""For admins only, as on the pages: a cataloger may be a rater, and must not see which title is whose."""

from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers

from annotations.accounts.access import open_to
from annotations.accounts.models import Role
from annotations.api.access import TokenRequest
from annotations.api.errors import all_or_nothing
from annotations.api.inputs import Input, ListOf, Posted, Values, Whole, validated
from annotations.api.operations import operation
from annotations.api.outputs import Paging, Texts, paged, pages_of
from annotations.api.v1.jobs import JobId
from annotations.api.v1.paintings import MAX_EDITS, PaintingSerializer, paintings_by_id
from annotations.core.errors import Refusal
from annotations.studies import design
from annotations.studies.forms import DesignForm
from annotations.studies.models import Sampling, Stage, Study
from annotations.studies.oversight import rated_items
from annotations.suggestions.pipeline import illustrated


class StudySerializer(serializers.ModelSerializer):
    versions = Texts()
    job = JobId()
    groups = Texts()
    notes = Texts()

    class Meta:
        model = Study
        fields = ["id", "stage", *DesignForm.Meta.fields, "is_imported", "opened_at", "closed_at", "job", "groups"]
        fields += ["notes", "withdrawals"]


class ItemSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    title = serializers.CharField()
    sources = Texts(help_text="Model versions, `real` or `decoy`.")
    scores = serializers.DictField(child=serializers.FloatField(allow_null=True), help_text="By metric.")
    painting = serializers.IntegerField(source="sampled.painting_id", allow_null=True)
    painting_key = serializers.CharField(source="sampled.key")
    real_title = serializers.CharField(source="sampled.real_title")
    style_group = serializers.CharField(source="sampled.group")
    held_out = serializers.BooleanField(source="sampled.held_out", allow_null=True)
    mean = serializers.FloatField(allow_null=True, help_text="Of the ratings that count.")
    count = serializers.IntegerField()


class StudyQuery(Paging):
    stage = serializers.ChoiceField(Stage.values, required=False)


class Design(Input):
    form_fields = DesignForm.base_fields
    model = Study


class NewStudy(Design):
    needs = ["name"]


class Picks(Input):
    add = ListOf(Whole(), max_length=MAX_EDITS, default=list, help_text="The paintings’ ids.")
    remove = ListOf(Whole(), max_length=MAX_EDITS, default=list)


@open_to(Role.ADMIN)
@operation(query=StudyQuery, gives=pages_of(StudySerializer))
def list_studies(request: TokenRequest, query: Values) -> Any:
    """List the studies, the latest first."""
    return paged(request, Study.objects.filter(**query).select_related("job").order_by("-pk"))


@open_to(Role.ADMIN)
@operation(body=NewStudy, gives=StudySerializer, status=201)
def create_study(request: TokenRequest, body: Values) -> Study:
    """Design a study.

    A worker then prepares its titles, and its `stage` becomes `ready`. What you leave out is as the page proposes it.
    """
    return study_or_404(design.create_study(by=request.user, design=_checked(Study(), body)).pk)


@open_to(Role.ADMIN)
@operation(gives=StudySerializer)
def get_study(request: TokenRequest, pk: int) -> Study:
    """Get a study."""
    return study_or_404(pk)


@open_to(Role.ADMIN)
@operation(body=Design, gives=StudySerializer)
def change_study(request: TokenRequest, pk: int, body: Values) -> Study:
    """Change a study's design.

    Once it has been opened, only `name` and `accounts_panel` may change.
    """
    study = study_or_404(pk)
    checked = _checked(study, body)
    design.change_design(study=study, design={name: checked.get(name, value) for name, value in body.items()})
    return study_or_404(pk)


@open_to(Role.ADMIN)
@operation()
def delete_study(request: TokenRequest, pk: int) -> None:
    """Delete a study in which nobody has taken part."""
    design.delete_study(study=study_or_404(pk))


@open_to(Role.ADMIN)
@operation(query=Paging, gives=pages_of(PaintingSerializer))
def list_picked_paintings(request: TokenRequest, pk: int, query: Values) -> Any:
    """List the paintings that are picked for a study."""
    picked = illustrated().filter(pk__in=study_or_404(pk).picked.all())
    return paged(request, picked.order_by("pk").values_list("pk", flat=True), paintings_by_id)


@open_to(Role.ADMIN)
@operation(body=Picks)
def pick_paintings(request: TokenRequest, pk: int, body: Values) -> None:
    """Pick paintings for a study whose `sampling` is `picked`, all or none.

    Prepare the study afterwards.
    """
    study = study_or_404(pk)
    if study.sampling != Sampling.PICKED:
        raise Refusal(_("This study draws its paintings. Set its sampling to “picked” first."))
    named = body["add"] + body["remove"]
    found = set(illustrated().filter(pk__in=named).values_list("pk", flat=True))

    def check(painting_id: int) -> None:
        if painting_id not in found:
            raise Http404(_("There is no such painting, or it has no picture."))

    all_or_nothing(named, check)
    if named:
        design.pick(study=study, **body)


@open_to(Role.ADMIN)
@operation(gives=StudySerializer, status=202)
def prepare_study(request: TokenRequest, pk: int) -> Study:
    """Have a worker draw the paintings and write their titles, anew."""
    design.prepare_study(study=study_or_404(pk))
    return study_or_404(pk)


@open_to(Role.ADMIN)
@operation(gives=StudySerializer)
def open_study(request: TokenRequest, pk: int) -> Study:
    """Open a study to raters, which freezes its titles."""
    design.open_study(study=study_or_404(pk))
    return study_or_404(pk)


@open_to(Role.ADMIN)
@operation(gives=StudySerializer)
def close_study(request: TokenRequest, pk: int) -> Study:
    """Close a study that is open."""
    design.close_study(study=study_or_404(pk))
    return study_or_404(pk)


@open_to(Role.ADMIN)
@operation(query=Paging, gives=pages_of(ItemSerializer))
def list_study_titles(request: TokenRequest, pk: int, query: Values) -> Any:
    """List the titles that a study has rated, with their sources, metrics and mean ratings."""
    study = study_or_404(pk)
    listed = study.items.order_by("pk").values_list("pk", flat=True)
    return paged(request, listed, lambda ids: rated_items(study).filter(pk__in=ids).select_related("sampled"))


def study_or_404(pk: int) -> Study:
    return get_object_or_404(Study, pk=pk)


def _checked(study: Study, given: Values) -> Values:
    """The page's form, as if only these had been typed into it."""
    form = DesignForm(Posted(), instance=study)
    form.data = Posted({**form.initial, **given})
    return validated(form).cleaned_data
