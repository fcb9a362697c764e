"""What is to be exported, and how."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any
from urllib.parse import urlsplit

from django.core.exceptions import ValidationError
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import Painting, PaintingQuerySet
from annotations.collection.terms import web_address
from annotations.core.errors import Refusal
from annotations.review.filters import PaintingFilter
from annotations.suggestions.meaning import wait_for_model

FORMATS = {"xlsx": _("Excel workbook"), "csv": _("CSV"), "jsonl": _("JSON Lines"), "iiif": _("IIIF")}
FILTERS = [name for name in PaintingFilter.base_filters if name != "order"]


@dataclass(frozen=True)
class ExportOptions:
    format: str
    filters: Mapping[str, str] = field(default_factory=dict)  # the gallery's
    since: datetime | None = None  # only what has changed since, deletions included
    with_suggestions: bool = False
    with_pictures: bool = False
    base_url: str = ""  # where a IIIF folder will be published

    @property
    def has_pictures(self) -> bool:
        return self.with_pictures or self.format == "iiif"

    def check(self) -> None:
        if self.format not in FORMATS:
            raise Refusal(_("There is no format “%(format)s”.") % {"format": self.format})
        if self.format == "iiif" and (self.since or self.with_suggestions):
            raise Refusal(_("A IIIF folder is for the public, and so holds neither open suggestions nor changes."))
        if unknown := sorted(self.filters.keys() - set(FILTERS)):
            about = {"name": unknown[0], "names": ", ".join(FILTERS)}
            raise Refusal(_("There is no filter “%(name)s”. There are: %(names)s.") % about)
        for name, errors in PaintingFilter(self.filters, Painting.objects.all()).errors.items():
            raise Refusal(f"{name}: {errors[0]}")
        if self.base_url and not _is_folder_address(self.base_url):
            raise Refusal(_("The address must look like https://art.example.org/iiif, with no ? or #."))

    def paintings(self) -> PaintingQuerySet:
        if self.filters.get("meaning"):
            wait_for_model()
        matching = PaintingFilter(self.filters, Painting.objects.all()).qs
        if self.since:
            deleted = PaintingFilter({**self.filters, "show": "deleted"}, Painting.objects.all()).qs
            # The withdrawn have given up what the filters look at.
            wanted = Q(pk__in=matching.values("pk")) | Q(pk__in=deleted.values("pk")) | Q(withdrawn=True)
            matching = Painting.objects.filter(wanted, updated_at__gte=self.since)
        return matching.order_by("pk")

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"since": self.since and self.since.isoformat()}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "ExportOptions":
        return replace(cls(**stored), since=stored["since"] and datetime.fromisoformat(stored["since"]))


def _is_folder_address(url: str) -> bool:
    try:
        web_address(url)
    except ValidationError:
        return False
    return not {"?", "#"} & set(url) and not urlsplit(url).username
