from collections.abc import Mapping

from django import forms
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import TagQuerySet
from annotations.review.forms.fields import LineField
from ml.text import fold


class ListingForm(forms.Form):
    q = LineField(label=_("Find a tag"), widget=forms.SearchInput)
    order = forms.ChoiceField(
        label=_("Order"),
        required=False,
        choices={"": _("Most paintings"), "fewest": _("Fewest paintings"), "label": _("A to Z"), "newest": _("Newest")},
    )

    def ordered(self, tags: TagQuerySet, counts: Mapping[int, int]) -> list[int]:
        """Their keys. Sorted here, since SQLite would put “École” after “Zebra”."""
        order = self.data.get("order")
        if order == "newest":
            return list(tags.order_by("-pk").values_list("pk", flat=True))
        labels = {
            pk: label.lower() if label.isascii() else fold(label) for pk, label in tags.values_list("pk", "label")
        }
        by_label = sorted(labels, key=labels.__getitem__)
        return by_label if order == "label" else sorted(by_label, key=counts.__getitem__, reverse=order != "fewest")
