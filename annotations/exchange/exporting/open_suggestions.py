"""The suggestions that nobody has answered yet, for many paintings at once."""

from collections import defaultdict

from annotations.collection.names import find_tags
from annotations.exchange.exporting.reading import Work
from annotations.suggestions.models import Decision, Suggestions
from ml.text import words


def open_suggestions(works: list[Work]) -> dict[int, tuple[list[str], list[str], list[str]]]:
    """By painting: titles, tags, and the model versions that gave them. A reviewed painting has none."""
    unreviewed = {work["id"]: work for work in works if not (work["reviewed"] or work["deleted"])}
    stored = [
        s for s in Suggestions.objects.filter(painting__in=unreviewed) if s.image_id == unreviewed[s.pk]["image_id"]
    ]
    shown = {s.pk: [tag["label"] for tag in s.tags if tag["suggested"]] for s in stored}
    known = {label: tag.label for label, tag in find_tags(set().union(*shown.values())).items()}
    answered = defaultdict(set)
    decisions = Decision.objects.standing().filter(painting__in=unreviewed).exclude(tag=None)
    for pk, label, successor in decisions.values_list("painting", "tag__label", "tag__merged_into__label"):
        answered[pk].add(successor or label)

    found = {}
    for suggestions in stored:
        pk, work = suggestions.pk, unreviewed[suggestions.pk]
        own_titles = [words(title["text"]) for title in work["titles"]]
        settled = answered[pk] | {link.label for link in work["tags"]}
        found[pk] = (
            [title["text"] for title in suggestions.titles if words(title["text"]) not in own_titles],
            [label for label in dict.fromkeys(known.get(label, label) for label in shown[pk]) if label not in settled],
            [suggestions.titles_version, suggestions.tags_version],
        )
    return found
