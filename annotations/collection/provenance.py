from collections.abc import Sequence
from typing import TypedDict

from django.db import models
from django.utils.translation import gettext_lazy as _

from ml.text import words


class Origin(models.TextChoices):
    IMPORT = "import", _("imported")
    PERSON = "person", _("written by a person")
    ACCEPTED = "accepted", _("suggested, and accepted unchanged")
    EDITED = "edited", _("suggested, then edited")


class Provenance(TypedDict):
    """Names rather than keys, so that it can leave in an export and mean the same elsewhere."""

    origin: str
    person: str
    model_version: str


class Title(Provenance):
    text: str


def provenance(origin: Origin, person: object = None, model_version: str = "") -> Provenance:
    return {"origin": origin.value, "person": str(person or ""), "model_version": model_version}


def titled(text: str, source: Provenance) -> Title:
    return {**source, "text": text}


def retitled(titles: list[Title], texts: list[str], source: Provenance, suggested: Sequence[Title] = ()) -> list[Title]:
    """`texts` as titles, the primary first. Those that were there already keep their provenance.

    A model's words stay the model's through a change of case or punctuation, or they would be scored as a person's.
    """
    known = {title["text"]: title for title in titles}
    models_own = {tuple(words(t["text"])): t for t in (*suggested, *titles) if t["origin"] == Origin.ACCEPTED}
    return [
        known.get(text) or titled(text, models_own.get(tuple(words(text)), source) if models_own else source)
        for text in dict.fromkeys(texts)
        if text
    ]
