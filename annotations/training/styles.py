"""The groups of styles by which scores and ratings are reported."""

import re
from collections.abc import Mapping, Sequence

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from annotations.training.models import StyleGroup
from ml.text import words

OTHER = "Other"

# Table 1 of Altynova and others, in its order. The names are ours, and so is "Mannerism" alone.
PAPERS_GROUPS = {
    "Renaissance": [
        "Early Renaissance",
        "High Renaissance",
        "Northern Renaissance",
        "Mannerism (Late Renaissance)",
        "Mannerism",
    ],
    "Baroque and Rococo": ["Baroque", "Rococo"],
    "Ukiyo-e": ["Ukiyo-e", "Ukiyo"],
    "Romanticism": ["Romanticism"],
    "Realism": ["Realism", "New Realism", "Contemporary Realism"],
    "Symbolism and Art Nouveau": ["Symbolism", "Art Nouveau (Modern)", "Art Nouveau"],
    "Impressionism": ["Impressionism", "Pointillism", "Post-Impressionism", "Naïve Art (Primitivism)", "Fauvism"],
    "Cubism": ["Cubism", "Analytical Cubism", "Synthetic Cubism"],
    "Expressionism": ["Expressionism", "Abstract Expressionism", "Color Field Painting", "Action Painting"],
    "Pop Art and Minimalism": ["Pop Art", "Minimalism"],
}


class StyleGroups:
    def __init__(self, styles: Mapping[str, Sequence[str]]) -> None:
        self.styles = styles
        self.names = [*styles, OTHER]
        self._groups = {_key(style): name for name, listed in styles.items() for style in listed}

    @classmethod
    def current(cls) -> "StyleGroups":
        return cls(dict(StyleGroup.objects.order_by("pk").values_list("name", "styles")) or PAPERS_GROUPS)

    def group_of(self, style: str) -> str:
        """Whatever its case, accents and spacing. Of several styles in one field, the first that has a group."""
        keys = map(_key, [style, *re.split("[|,;/]", style)])
        return next((self._groups[key] for key in keys if key in self._groups), OTHER)


@transaction.atomic
def save_style_groups(*, groups: Sequence[tuple[str, Sequence[str]]]) -> None:
    """With none, the paper's hold again."""
    names, holders = {_key(OTHER)}, dict[str, str]()
    for name, styles in groups:
        if _key(name) in names:
            raise Refusal(_("The name “%(name)s” is taken.") % {"name": name})
        names.add(_key(name))
        for style in styles:
            if holders.setdefault(_key(style), name) != name:
                message = _("“%(style)s” is in both “%(first)s” and “%(second)s”.")
                raise Refusal(message % {"style": style, "first": holders[_key(style)], "second": name})
    StyleGroup.objects.all().delete()
    StyleGroup.objects.bulk_create(StyleGroup(name=name, styles=list(styles)) for name, styles in groups)


def _key(style: str) -> str:
    return "".join(words(style)) or style.strip()
