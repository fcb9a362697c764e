from contextlib import contextmanager

import pytest
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from annotations.collection.history import recording
from annotations.collection.models import Action, Change, Painting, PaintingTag, Tag, TagName
from annotations.collection.search import search
from annotations.collection.services import set_deleted
from annotations.collection.signals import vocabulary_changed
from annotations.collection.terms import Term, enter_terms
from annotations.collection.undo import undo
from annotations.collection.vocabulary import add_tag, merge_tags, painting_counts, remove_tag
from annotations.core.errors import Refusal
from tests.helpers import edit, import_rows, last_revisions, tags_of

AAT = "http://vocab.getty.edu/aat/"


def pk(label):
    return Tag.objects.get(label=label).pk


def merge(user, into, *labels):
    return merge_tags(by=user, into_id=pk(into), tag_ids=[pk(label) for label in labels]).revisions.all()


def vocabulary():
    return sorted(Tag.objects.in_use().values_list("label", flat=True))


def state():
    return (
        list(Tag.objects.order_by("pk").values("label", "synonyms", "uri", "other_uris", "listed", "merged_into")),
        set(TagName.objects.values_list("key", "tag")),
        set(PaintingTag.objects.values_list("painting", "tag", "origin", "person")),
        set(Painting.objects.values_list("pk", "search__tags")),
    )


@contextmanager
def signalling(expected):
    heard = []

    def receiver(**signal):
        heard.append(signal)

    vocabulary_changed.connect(receiver)
    yield
    vocabulary_changed.disconnect(receiver)
    assert bool(heard) == expected


def test_an_added_tag_is_in_the_vocabulary_until_it_is_removed(cleo, tmp_path):
    (painting,) = import_rows(tmp_path, {"title": "A"})
    with signalling(True):
        add_tag(by=cleo, label="Dog", synonyms=["hound"], uri=AAT + "1")
    with signalling(False):
        edit(cleo, painting, tags=["hound"])
    with pytest.raises(Refusal, match="“A” has it"):
        remove_tag(by=cleo, tag_id=pk("Dog"))
    with signalling(False):
        edit(cleo, painting, tags=[])
    assert vocabulary() == ["Dog"]
    before = state()
    with signalling(True):
        removal = remove_tag(by=cleo, tag_id=pk("Dog"))
    assert vocabulary() == []
    undo(by=cleo, revisions=removal.revisions.all())
    assert state() == before


@pytest.mark.parametrize(
    ("values", "reason"),
    [
        ({"label": "HOUND"}, "already belongs to the tag “dog”"),
        ({"label": "cur", "synonyms": ["Dog"]}, "already belongs to the tag “dog”"),
        ({"label": " "}, "no label"),
        ({"label": "cat", "uri": "javascript:alert(1)"}, "not a web address"),
    ],
)
def test_a_refused_tag_changes_nothing(cleo, values, reason):
    add_tag(by=cleo, label="dog", synonyms=["hound"])
    before = state()
    with pytest.raises(Refusal, match=reason):
        add_tag(by=cleo, **values)
    assert state() == before


def test_an_imports_terms_give_uris_but_neither_list_nor_unite_tags(cleo, tmp_path):
    import_rows(tmp_path, {"tags": "Men"})
    with recording(Change(action=Action.IMPORT)) as ledger:
        enter_terms(ledger, [Term("men", uri=AAT + "1"), Term("Boys", uri=AAT + "1"), Term("Cats")], listed=False)
    assert vocabulary() == ["Men"]
    import_rows(tmp_path, {"id": "b", "tags": "Boys|Cats"})
    assert sorted(Tag.objects.values_list("label", "uri")) == [("Boys", AAT + "1"), ("Cats", ""), ("Men", AAT + "1")]


def test_a_merge_keeps_names_uris_and_what_people_said(cleo, tmp_path):
    for number, label in enumerate(["ship", "vessel"]):
        add_tag(by=cleo, label=label, synonyms=[f"{label}s"], uri=f"{AAT}{number}")
    rows = [{"tags": "boat"}, {"tags": "ship|vessel"}, {"tags": "boat"}]
    paintings = import_rows(tmp_path, *rows)
    edit(cleo, paintings[2], tags=["boat", "ship"])
    changes = Change.objects.count()

    merge(cleo, "boat", "ship", "vessel")
    import_rows(tmp_path, *rows)

    boat = Tag.objects.in_use().get()
    assert (boat.synonyms, boat.uris) == (["ship", "ships", "vessel", "vessels"], [AAT + "0", AAT + "1"])
    assert list(boat.links.order_by("painting").values_list("origin", flat=True)) == ["import", "import", "person"]
    assert search(Painting.objects.all(), "vessels").count() == 3
    assert Change.objects.count() == changes + 1
    with pytest.raises(Refusal, match="“ship” has been merged into “boat”"):
        merge(cleo, "ship", "boat")


labels = st.sets(st.sampled_from("abcd")).map(sorted)


@settings(max_examples=20)
@given(st.lists(st.tuples(labels, labels), min_size=1, max_size=4), st.randoms())
def test_chains_of_merges_are_undone_exactly(cleo, tmp_path, tags, random):
    with transaction.atomic():
        rows = [{"title": "T", "tags": "|".join(imported)} for imported, _own in [*tags, ("abcd", "")]]
        for painting, (imported, own) in zip(import_rows(tmp_path, *rows), tags, strict=False):
            edit(cleo, painting, tags=imported + own)
        steps = []
        while len(left := vocabulary()) > 1:
            steps.append((state(), merge(cleo, *random.sample(left, random.randint(2, len(left))))))
            assert not Tag.objects.filter(merged_into__merged_into__isnull=False).exists()
        for before, revisions in reversed(steps):
            undo(by=cleo, revisions=revisions.filter(pk=revisions.last().pk))
            assert state() == before
        changes = Change.objects.count()
        import_rows(tmp_path, *rows)
        assert Change.objects.count() == changes
        transaction.set_rollback(True)


@settings(max_examples=20)
@given(st.lists(st.tuples(labels, labels), min_size=1, max_size=4), labels)
def test_after_an_undone_merge_paintings_have_what_the_latest_sheet_says(cleo, tmp_path, tags, newcomer):
    def load(lists):
        return import_rows(tmp_path, *({"title": "T", "tags": "|".join(some)} for some in ["abcd", *lists]))[1:]

    with transaction.atomic():
        first, second = [was for was, _now in tags], [now for _was, now in tags] + [newcomer]
        load(first)
        merging = merge(cleo, "a", "b", "c")
        paintings = load(second)
        importing = last_revisions()
        undo(by=cleo, revisions=merging)
        assert [tags_of(painting) for painting in paintings] == second
        undo(by=cleo, revisions=importing)
        assert [tags_of(painting) for painting in paintings] == [*first, []]
        transaction.set_rollback(True)


def test_undoing_a_merge_keeps_what_catalogers_did_meanwhile(cleo, tmp_path):
    paintings = import_rows(tmp_path, *({"title": "T", "tags": tags} for tags in ["ship", "ship", "", "ship|boat"]))
    merging = merge(cleo, "boat", "ship")
    for painting, tags in zip(paintings, [[], ["boat", "sea"], ["boat"], ["boat"]], strict=True):
        edit(cleo, painting, tags=tags)
    undo(by=cleo, revisions=merging)
    assert [tags_of(painting) for painting in paintings] == [[], ["sea", "ship"], ["boat"], ["boat", "ship"]]


def test_what_a_merge_built_on_is_undone_only_after_it(cleo, tmp_path):
    painting, _other = import_rows(tmp_path, {"title": "A"}, {"tags": "boat|craft"})
    tagging = edit(cleo, painting, tags=["ship"])
    first, second = merge(cleo, "boat", "ship"), merge(cleo, "craft", "boat")
    with pytest.raises(Refusal, match="merged later"):
        undo(by=cleo, revisions=tagging)
    with pytest.raises(Refusal, match="merged again"):
        undo(by=cleo, revisions=first)
    for revisions in (second, first, tagging):
        undo(by=cleo, revisions=revisions)
    assert (tags_of(painting), vocabulary()) == ([], ["boat", "craft"])


def test_counts_leave_deleted_paintings_out(cleo, tmp_path):
    painting, _other = import_rows(tmp_path, {"tags": "sea|sky"}, {"tags": "sea"})
    set_deleted(by=cleo, painting_id=painting.pk, deleted=True)
    assert painting_counts(PaintingTag.objects.all()) == {pk("sea"): 1, pk("sky"): 0}
