"""Every engine that can be trained."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from annotations.suggestions.models import Kind, ModelVersion
from ml.hub import ModelUnavailable
from ml.tags.default import recipe as default_tags
from ml.tags.paper import recipe as paper_tags
from ml.titles.default import recipe as default_titles
from ml.titles.paper import recipe as paper_titles
from ml.titles.vision_language import recipe as vision_language
from ml.training import Recipe

DEFAULT_ENGINE = "default"
STARTER_WORKS_A_SECOND = 300

RECIPES: dict[str, dict[str, Recipe[Any, Any]]] = {
    Kind.TITLES: {
        "default": default_titles.RECIPE,
        "paper": paper_titles.RECIPE,
        "vision-language": vision_language.RECIPE,
    },
    Kind.TAGS: {"default": default_tags.RECIPE, "paper": paper_tags.RECIPE},
}
DESCRIPTIONS: dict[str, dict[str, Any]] = {
    Kind.TITLES: {
        "default": _("Learns your titles, and each artist’s manner, in minutes. The best choice for most collections."),
        "paper": _("The transformer of Altynova and others, trained from scratch. It is here for comparison."),
        "vision-language": _("Asks a large pretrained model, which you name. It is slow without a GPU."),
    },
    Kind.TAGS: {
        "default": _("Blends each tag’s meaning with what was accepted and rejected, in seconds. The best choice."),
        "paper": _(
            "The autoencoder and classifier of Zuin and others, trained from scratch. It is here for comparison."
        ),
    },
}


def recipe_of(version: ModelVersion) -> Recipe[Any, Any]:
    if version.engine not in RECIPES[version.kind]:
        raise ModelUnavailable(_("This release of Artionym lacks the engine of %(version)s.") % {"version": version})
    return RECIPES[version.kind][version.engine]


def works_a_second(version: ModelVersion) -> float:
    return STARTER_WORKS_A_SECOND if version.is_starter else recipe_of(version).works_a_second
