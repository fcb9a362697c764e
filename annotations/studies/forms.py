from collections.abc import Collection, Mapping
from dataclasses import asdict
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.core.text import distinct_lines, one_line, paragraphs
from annotations.studies.design import CHANGEABLE_WHILE_OPEN
from annotations.studies.models import ANCHORS, MAX_COMMENT_LENGTH, MAX_LABEL_LENGTH, Link, Panel, Study
from annotations.studies.rating import Answer
from annotations.studies.results.findings import Choice, panel_names
from annotations.studies.results.observations import versions_of
from annotations.suggestions.models import Kind
from annotations.suggestions.versions import live_version, usable_versions
from ml.metrics.names import METRICS

MAX_INVITEES = 200


class DesignForm(forms.ModelForm):
    versions = forms.MultipleChoiceField(label=_("Whose titles are rated"), widget=forms.CheckboxSelectMultiple)
    accounts_panel = forms.ChoiceField(
        label=_("People with a rater’s account"),
        required=False,
        initial=Panel.EXPERT,
        choices=[
            (Panel.EXPERT, _("find it on their home page, and rate as experts")),
            (Panel.NON_EXPERT, _("find it on their home page, and rate as non-experts")),
            ("", _("need a link like anyone else")),
        ],
    )

    class Meta:
        model = Study
        fields = [
            *("name", "versions", "sampling", "per_group", "size", "seed", "with_real_titles", "with_decoys"),
            *("hand_size", "accounts_panel", "instructions"),
        ]
        widgets = {"sampling": forms.RadioSelect, "instructions": forms.Textarea({"rows": 4})}
        labels = {"per_group": _("From each group"), "size": _("At random")}
        help_texts = {
            "name": _("Raters see it."),
            "size": _("Also where there are no styles."),
            "seed": _("The same seed draws the same paintings."),
            "with_real_titles": _("They show how the models compare with the catalogue."),
            "with_decoys": _("For one painting in five. They show who rates without looking."),
            "hand_size": _(
                "Ten take about a minute. A larger study is dealt out, so that every title is rated as often."
            ),
            "instructions": _("Added to the standard consent page. Say who runs the study, and how to reach them."),
        }

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if self.instance.is_frozen:
            self.fields = {name: self.fields[name] for name in CHANGEABLE_WHILE_OPEN}
            return
        live = live_version(Kind.TITLES)
        self.fields["versions"].choices = [  # type: ignore[attr-defined]
            (version.name, _("%(version)s (live)") % {"version": version} if version == live else version.name)
            for version in usable_versions(Kind.TITLES)
        ]
        self.initial["versions"] = self.instance.versions or [live.name]


class InviteForm(forms.Form):
    invitees = forms.CharField(label=_("Names, one on each line"), widget=forms.Textarea({"rows": 2}))
    panel = forms.ChoiceField(label=_("Panel"), choices=Panel.choices)
    shows_restricted = forms.BooleanField(label=_("They may see restricted pictures"), required=False)

    def clean_invitees(self) -> list[str]:
        names = distinct_lines(self.cleaned_data["invitees"])
        if not 0 < len(names) <= MAX_INVITEES or max(map(len, names)) > MAX_LABEL_LENGTH:
            limits = {"names": MAX_INVITEES, "length": MAX_LABEL_LENGTH}
            raise forms.ValidationError(_("Give 1 to %(names)s names, of up to %(length)s characters each.") % limits)
        return names


class LinkForm(forms.ModelForm):
    class Meta:
        model = Link
        fields = ["cap", "completion_code"]
        help_texts = {
            "cap": _("Leave it empty for no limit. Those who have begun may always finish."),
            "completion_code": _("For a platform that wants one code for all. Otherwise each rater gets their own."),
        }


class ExclusionForm(forms.Form):
    reason = forms.CharField(label=_("Reason, for the record and the report"), max_length=500, required=False)

    def clean_reason(self) -> str:
        return one_line(self.cleaned_data["reason"])


class _Comment(forms.CharField):
    def to_python(self, value: Any) -> str:
        """Tidied before it is checked, since a stray control character must not cost the rating."""
        return paragraphs(value or "")


class AnswerForm(forms.Form):
    score = forms.IntegerField(min_value=0, max_value=max(ANCHORS))  # 0 is "cannot judge"
    comment = _Comment(max_length=MAX_COMMENT_LENGTH, required=False)
    revision = forms.IntegerField(min_value=0, max_value=2**53)
    seconds = forms.FloatField(min_value=0, required=False)

    @property
    def answer(self) -> Answer:
        return Answer(self.cleaned_data["score"] or None, self.cleaned_data["comment"], self.cleaned_data["revision"])


class ChoiceForm(forms.Form):
    """What a statistics page is about. Anything unknown in the address gives the default."""

    version = forms.ChoiceField(label=_("Titles of"))
    panel = forms.ChoiceField(label=_("Rated by"), required=False, choices=lambda: panel_names().items())
    metric = forms.ChoiceField(label=_("Metric to plot"), choices=METRICS.items())

    def __init__(self, query: Mapping[str, Any], study: Study, offered: Collection[str]) -> None:
        versions = versions_of(study)
        known = {"version": versions, "panel": Panel.values, "metric": METRICS}
        asked = {name: query[name] for name in known if query.get(name) in known[name]}
        self.choice = Choice(**{"version": next(iter(versions), ""), **asked})
        super().__init__(initial=asdict(self.choice))
        self.fields["version"].choices = zip(versions, versions, strict=True)  # type: ignore[attr-defined]
        self.fields = {name: self.fields[name] for name in offered if name != "version" or len(versions) > 1}
