"""The options of each part. What a form cleans is what its job is given."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.discovery.models import Part
from ml.tags.mining.itemsets import LONGEST
from ml.tags.mining.languages import languages
from ml.tags.paper.recipe import Experiments

SUPPORT_HELP = _("The share of all sentences that must hold a set of words: 0.01 is one in a hundred.")


def _share(label: Any, initial: float | None, least: float = 0.000001, **options: Any) -> forms.FloatField:
    errors = {"min_value": _("Enter %(limit_value)f or more.")}  # and not "1e-06"
    return forms.FloatField(
        label=label, initial=initial, min_value=least, max_value=1, error_messages=errors, **options
    )


class ReadingForm(forms.Form):
    language = forms.ChoiceField(
        label=_("Language of the descriptions"),
        choices=lambda: [("", _("Detect it in each")), *((code, each.name) for code, each in languages().items())],
        required=False,
    )


class MiningForm(ReadingForm):
    field_order = ["support"]

    more_stop_words = forms.CharField(
        label=_("More stop words"),
        help_text=_("Words to leave out, beside articles, pronouns and the like: “museum, probably”."),
        max_length=5_000,
        required=False,
    )


class CandidatesForm(MiningForm):
    support = _share(_("Minimum support"), None, help_text=SUPPORT_HELP, required=False)
    support.widget.attrs["placeholder"] = _("Automatic")


class WordsForm(MiningForm):
    support = _share(_("Minimum support"), 0.01, help_text=SUPPORT_HELP)
    longest = forms.IntegerField(label=_("Most words in a set"), initial=LONGEST, min_value=1, max_value=5)
    with_stop_words = forms.BooleanField(label=_("Keep articles, pronouns and the like"), required=False)


class ExperimentsForm(ReadingForm):
    high_support = _share(_("High minimum support"), Experiments.high_support, help_text=SUPPORT_HELP)
    middle_support = _share(_("Middle minimum support"), Experiments.middle_support)
    low_support = _share(_("Low minimum support"), Experiments.low_support)
    rarest = _share(_("Lower frequency limit"), Experiments.rarest, 0, help_text=_("A share of the paintings."))
    commonest = _share(_("Upper frequency limit"), Experiments.commonest, 0)
    autoencoder_epochs = forms.IntegerField(
        label=_("Epochs for the autoencoder"), initial=Experiments.autoencoder_epochs, min_value=1, max_value=1000
    )
    seed = forms.IntegerField(label=_("Random seed"), initial=Experiments.seed, min_value=0, max_value=2**31 - 1)

    def clean(self) -> None:
        given = self.cleaned_data
        if self.errors:
            return
        if not given["low_support"] <= given["middle_support"] <= given["high_support"]:
            self.add_error("middle_support", _("This must lie between the low and the high support."))
        if given["rarest"] >= given["commonest"]:
            self.add_error("commonest", _("This must be above the lower limit."))


FORMS: dict[Part, type[forms.Form]] = {
    Part.CANDIDATES: CandidatesForm,
    Part.MERGES: forms.Form,
    Part.WORDS: WordsForm,
    Part.EXPERIMENTS: ExperimentsForm,
}
