"""The museum's own columns, which every export has in the order in which they came, however empty they are."""

from django.db.models import Exists, OuterRef

from annotations.collection.models import Change, Revision
from annotations.exchange.models import SheetColumns
from annotations.exchange.records import Source
from ml.text import label_key


def remember_columns(*, change: Change, source: Source) -> None:
    if source.columns:
        columns = SheetColumns(change=change, kept=source.kept_headings, used_as_fields=source.fields_headings)
        SheetColumns.objects.bulk_create([columns], ignore_conflicts=True)


def kept_headings() -> list[str]:
    """Of the imports that are not undone."""
    standing = SheetColumns.objects.filter(Exists(Revision.objects.undoable().filter(change=OuterRef("change"))))
    headings: list[str] = []
    for sheet in standing.order_by("change"):
        headings = [heading for heading in headings if heading not in sheet.used_as_fields]
        known = set(map(label_key, headings))
        headings += [heading for heading in sheet.kept if label_key(heading) not in known]
    return headings
