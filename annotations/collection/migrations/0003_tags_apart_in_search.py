from typing import Any

from django.db import migrations

from annotations.core.batches import batched
from ml.text import words


def searchable(values: list[str]) -> str:
    return "".join(f" {' '.join(words(value))} |" for value in values if value)


def move_tags_out_of_the_text(apps: Any, schema_editor: Any) -> None:
    """They stood just before the date."""
    Painting, SearchEntry = (apps.get_model("collection", name) for name in ("Painting", "SearchEntry"))
    tagged = Painting.objects.filter(tag_links__isnull=False).values_list("pk", flat=True).distinct()
    for some in batched(list(tagged)):
        entries = []
        for p in Painting.objects.filter(pk__in=some).select_related("search").prefetch_related("tags"):
            entry = p.search
            tail = searchable([p.date, p.style, p.medium, p.credit_line, p.description, p.file_name])
            entry.tags = "".join(sorted(searchable([tag.label, *tag.synonyms]) for tag in p.tags.all()))
            entry.text = entry.text[: len(entry.text) - len(tail) - len(entry.tags)] + tail
            entries.append(entry)
        SearchEntry.objects.bulk_create(
            entries, update_conflicts=True, unique_fields=["painting"], update_fields=["text", "tags"]
        )


class Migration(migrations.Migration):
    dependencies = [("collection", "0002_vocabulary")]

    operations = [migrations.RunPython(move_tags_out_of_the_text)]
