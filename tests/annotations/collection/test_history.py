from contextlib import suppress

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from hypothesis import given
from hypothesis import strategies as st

from annotations.collection.artists import likely_duplicates, merge_artists
from annotations.collection.models import Artist, Painting, Revision, Tag
from annotations.collection.services import edit_tag
from annotations.collection.undo import undo
from annotations.core.errors import Refusal
from tests.helpers import edit, import_rows, last_revisions, tags_of, titles_of


def rename(user, old, new, synonyms=()):
    values = {"label": new, "synonyms": list(synonyms), "uri": ""}
    edit_tag(by=user, tag_id=Tag.objects.get(label=old).pk, version=1, values=values)


def state(painting):
    fields = ("titles", "artist", "date", "restricted", "search__text", "search__tags")
    row = Painting.objects.filter(pk=painting.pk).values(*fields).get()
    return row, sorted(painting.tag_links.values_list("tag", "origin", "person"))


names = st.sampled_from(["Sea", "sea", "Café", "=SUM(1+1)", "北斎"])
edits = st.fixed_dictionaries(
    {},
    optional={
        "titles": st.lists(names, max_size=3),
        "tags": st.lists(names, max_size=3),
        "artist": names | st.just(""),
        "date": names,
        "restricted": st.booleans(),
    },
)


@given(st.lists(edits, max_size=5))
def test_undoing_edits_in_reverse_passes_through_every_earlier_state(cleo, tmp_path, changes):
    with transaction.atomic():
        (painting,) = import_rows(tmp_path, {"title": "Sea", "artist": "Café", "tags": "Sea|Sky"})
        steps = []
        for values in changes:
            before, revisions_before = state(painting), painting.revisions.count()
            revision = edit(cleo, painting, **values)
            if painting.revisions.count() > revisions_before:
                steps.append((revision, before))
            else:
                assert state(painting) == before
        for revision, before in reversed(steps):
            undo(by=cleo, revisions=revision)
            assert state(painting) == before
        transaction.set_rollback(True)


def test_an_edit_marks_only_new_values_as_the_persons(cleo, tmp_path):
    (painting,) = import_rows(tmp_path, {"title": "Old", "tags": "sea"})
    edit(cleo, painting, titles=["New", "Old"], tags=["SEA", "boat"])
    painting.refresh_from_db()
    assert [(title["origin"], title["person"]) for title in painting.titles] == [("person", "cleo"), ("import", "")]
    assert sorted(painting.tag_links.values_list("tag__label", "origin")) == [("boat", "person"), ("sea", "import")]


def test_undo_never_overwrites_a_later_change_but_passes_unrelated_ones(cleo, carl, tmp_path):
    (painting,) = import_rows(tmp_path, {"title": "A", "date": "1600"})
    dating, titling = edit(cleo, painting, date="1610"), edit(cleo, painting, titles=["B"])
    edit(carl, painting, titles=["C"])

    with pytest.raises(Refusal, match="later change to its titles"):
        undo(by=cleo, revisions=titling)
    undo(by=cleo, revisions=dating)

    assert (titles_of(painting), painting.date) == (["C"], "1600")
    with pytest.raises(Refusal, match="nothing left"):
        undo(by=cleo, revisions=dating)


@given(st.lists(edits, min_size=2, max_size=4), st.randoms())
def test_undoing_in_any_order_that_is_allowed_ends_where_it_began(cleo, tmp_path, changes, random):
    with transaction.atomic():
        (painting,) = import_rows(tmp_path, {"title": "Sea", "tags": "Sea"})
        first = state(painting), painting.imported
        for values in changes:
            if random.random() < 0.5:
                edit(cleo, painting, **values)
            else:
                import_rows(tmp_path, {"date": values.get("date", ""), "tags": "|".join(values.get("tags", []))})
        standing = painting.revisions.undoable().filter(is_addition=False)
        while left := list(standing.values_list("pk", flat=True)):
            for pk in random.sample(left, len(left)):
                with suppress(Refusal):
                    undo(by=cleo, revisions=Revision.objects.filter(pk=pk))
            assert standing.count() < len(left)
        assert (state(painting), Painting.objects.get().imported) == first
        transaction.set_rollback(True)


def test_undo_spares_a_tag_that_a_colleague_or_the_museums_file_has_since_given(cleo, carl, tmp_path):
    first, second = import_rows(tmp_path, {"title": "A"}, {"title": "B"})
    additions = [edit(cleo, painting, tags=["sea"]) for painting in (first, second)]
    edit(carl, first, tags=[])
    edit(carl, first, tags=["sea"])
    import_rows(tmp_path, {"id": "p1", "tags": "sea"})
    for addition in additions:
        with pytest.raises(Refusal, match="later change to its tags"):
            undo(by=cleo, revisions=addition)


def test_undoing_an_old_import_does_not_make_a_later_one_look_new(cleo, tmp_path):
    (painting,) = import_rows(tmp_path, {"date": "1600", "medium": "Oil"})
    import_rows(tmp_path, {"date": "1601"})
    older = last_revisions()
    import_rows(tmp_path, {"medium": "Tempera"})
    edit(cleo, painting, medium="Oil")
    undo(by=cleo, revisions=older)
    (painting,) = import_rows(tmp_path, {"medium": "Tempera"})
    assert (painting.date, painting.medium) == ("1600", "Oil")


def test_undo_follows_names_that_were_merged_or_taken_over_since(cleo, tmp_path):
    painting, other = import_rows(
        tmp_path, {"artist": "Monet", "tags": "ships"}, {"artist": "C. Monet", "tags": "boat"}
    )
    clearing = edit(cleo, painting, artist="", tags=[])
    merge_artists(by=cleo, artist_pks=[Artist.objects.get(name="Monet").pk], name="C. Monet")
    rename(cleo, "boat", "ships")
    undo(by=cleo, revisions=clearing)
    painting.refresh_from_db()
    assert (painting.artist, painting.tags.get()) == (other.artist, other.tags.get())


def test_an_id_belongs_to_one_painting_even_through_undo(cleo, tmp_path):
    first, second = import_rows(tmp_path, {"title": "First"}, {"title": "Second"})
    with pytest.raises(Refusal, match="already belongs to “First”"):
        edit(cleo, second, museum_id="p0")
    renumbering = edit(cleo, first, museum_id="x")
    edit(cleo, second, museum_id="p0")
    with pytest.raises(Refusal, match="already belongs to “Second”"):
        undo(by=cleo, revisions=renumbering)


def test_a_renamed_tag_is_still_found_by_its_old_label_and_its_synonyms(cleo, tmp_path):
    import_rows(tmp_path, {"tags": "ships"})
    rename(cleo, "ships", "boat", synonyms=["vessel"])
    later = import_rows(tmp_path, {"id": "a", "tags": "Ships"}, {"id": "b", "tags": "vessel|boat"})
    assert [tags_of(painting) for painting in later] == [["boat"], ["boat"]]


def test_a_name_in_use_cannot_be_given_to_another_tag(cleo, tmp_path):
    import_rows(tmp_path, {"tags": "sea|ocean"})
    with pytest.raises(Refusal, match="already belongs"):
        rename(cleo, "sea", "sea", synonyms=["Ocean"])


def test_a_slip_that_was_undone_leaves_the_vocabulary(cleo, tmp_path):
    (painting,) = import_rows(tmp_path, {"title": "A"})
    undo(by=cleo, revisions=edit(cleo, painting, tags=["DOG"]))
    assert not Tag.objects.in_use().exists()
    edit(cleo, painting, tags=["dog"])
    assert tags_of(painting) == ["dog"]


def test_merged_spellings_stay_merged_at_the_next_import_until_undone(cleo, tmp_path):
    spellings = ["MONET, Claude", "Claude Monet (French, 1840–1926)", "Édouard Manet"]
    paintings = import_rows(tmp_path, *({"artist": name} for name in spellings))
    (group,) = likely_duplicates()

    change = merge_artists(by=cleo, artist_pks=[artist.pk for artist in group], name="Claude Monet")

    def artists():
        return [Painting.objects.get(pk=painting.pk).artist.name for painting in paintings]

    assert artists() == ["Claude Monet", "Claude Monet", "Édouard Manet"]
    import_rows(tmp_path, *({"artist": name} for name in spellings))
    assert artists() == ["Claude Monet", "Claude Monet", "Édouard Manet"]
    assert import_rows(tmp_path, {"id": "new", "artist": "MONET, Claude"})[0].artist.name == "Claude Monet"

    undo(by=cleo, revisions=change.revisions.all())
    assert artists() == spellings
    assert Painting.objects.get(museum_id="new").artist.name == "MONET, Claude"
    assert not Artist.objects.exclude(merged_into=None).exists()


def test_merges_never_form_a_chain_or_a_loop(cleo, tmp_path):
    import_rows(tmp_path, {"artist": "A"}, {"artist": "B"}, {"artist": "C"})
    a, b, c = Artist.objects.order_by("name").values_list("pk", flat=True)
    merge_artists(by=cleo, artist_pks=[a, b], name="B")
    merge_artists(by=cleo, artist_pks=[b, c], name="C")
    merge_artists(by=cleo, artist_pks=[c], name="A")
    assert dict(Artist.objects.values_list("pk", "merged_into")) == {a: None, b: a, c: a}
    assert set(Painting.objects.values_list("artist", flat=True)) == {a}


def test_father_and_son_are_not_proposed_as_one(db, tmp_path):
    names = ["Pieter Brueghel (the Elder)", "Pieter Brueghel (the Younger)"]
    names += ["David Teniers (Flemish, 1582–1649)", "David Teniers (Flemish, 1610–1690)"]
    import_rows(tmp_path, *({"artist": name} for name in names))
    assert likely_duplicates() == []


def test_a_tags_new_uri_marks_its_paintings_as_changed_and_leaves_their_search_entries(cleo, tmp_path):
    tagged, other = import_rows(tmp_path, {"tags": "sea"}, {"tags": "ship"})
    with CaptureQueriesContext(connection) as made:
        edit_tag(by=cleo, tag_id=tagged.tags.get().pk, version=1, values={"uri": "https://example.org/sea"})
    assert list(Painting.objects.filter(updated_at__gt=max(tagged.updated_at, other.updated_at))) == [tagged]
    assert not any("searchentry" in query["sql"] for query in made)
