"""Every engine that can be trained."""

from typing import Any

from django.utils.translation import gettext as _

from annotations.suggestions.models import Kind, ModelVersion
from ml.hub import ModelUnavailable
from ml.training import Recipe

DEFAULT_ENGINE = "default"
STARTER_WORKS_A_SECOND = 300

RECIPES: dict[str, dict[str, Recipe[Any, Any]]] = {
    Kind.TITLES: {},
    Kind.TAGS: {},
}


def recipe_of(version: ModelVersion) -> Recipe[Any, Any]:
    if version.engine not in RECIPES[version.kind]:
        raise ModelUnavailable(_("This release of Artionym lacks the engine of %(version)s.") % {"version": version})
    return RECIPES[version.kind][version.engine]


def works_a_second(version: ModelVersion) -> float:
    return STARTER_WORKS_A_SECOND if version.is_starter else recipe_of(version).works_a_second
