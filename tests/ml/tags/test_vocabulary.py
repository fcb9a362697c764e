from collections import Counter
from graphlib import TopologicalSorter

import pytest

from ml.engines import Subject
from ml.tags.vocabulary import Entry, Facet, parse_entries, starter_entries, starter_subjects
from ml.text import label_key


def test_a_line_gives_label_synonyms_and_implied_subjects():
    text = "# Note\n[animal: 2]\n\ndog\n[story: 1, inferred]\n Venus (Aphrodite, Cypris) > myth, woman \n"
    assert parse_entries(text) == [
        Entry(Subject("dog"), Facet("animal", 2, inferred=False), ()),
        Entry(Subject("Venus", ("Aphrodite", "Cypris")), Facet("story", 1, inferred=True), ("myth", "woman")),
    ]


@pytest.mark.parametrize("text", ["dog", "[dog]", "[animal: 2]\ndog (hound", "[animal: 2]\n[dog: many]"])
def test_a_malformed_line_is_quoted(text):
    with pytest.raises(ValueError, match="dog"):
        parse_entries(text)


def test_both_files_are_read():
    assert {"portrait", "Buddha", "dog", "stripes"} <= {subject.label for subject in starter_subjects()}


def test_no_name_belongs_to_two_subjects():
    names = Counter(label_key(name) for s in starter_subjects() for name in (s.label, *s.synonyms))
    assert [name for name, count in names.items() if count > 1] == []


def test_implied_subjects_exist_and_form_no_cycle():
    graph = {entry.subject.label: entry.broader for entry in starter_entries()}
    assert set(TopologicalSorter(graph).static_order()) == set(graph)
