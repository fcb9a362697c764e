import pytest
from django.db import IntegrityError, connection

from annotations.collection.bulk import ROWS_PER_STATEMENT, among, insert_rows, update_records
from annotations.collection.models import Artist, Painting, changed_here

AWKWARD = ["", "007", "\\N", "a\tb\r\nc\\", "100%s", "'\"{,}", "NULL", "Île 😀"]


def test_rows_come_back_as_they_were_written_and_as_they_were_updated(db):
    texts = [AWKWARD[number % len(AWKWARD)] for number in range(2 * ROWS_PER_STATEMENT + 3)]
    keys = insert_rows(Painting, [{"date": text, "imported": {text: [text, None]}} for text in texts] + [{}])
    stored = Painting.objects.order_by("pk").values_list("pk", "date", "imported", "restricted")
    assert list(stored) == [
        *((pk, text, {text: [text, None]}, False) for pk, text in zip(keys, texts, strict=False)),
        (keys[-1], "", {}, False),
    ]

    paintings = list(Painting.objects.filter(pk__lt=keys[-1]))
    for painting in paintings:
        painting.style, painting.titles, painting.restricted, painting.date = painting.date, [painting.date], True, "?"
    update_records(paintings, ["style", "titles", "restricted", "artist_id"])
    stored = Painting.objects.order_by("pk").values_list("date", "style", "titles", "restricted", "artist")
    assert list(stored) == [*((text, text, [text], True, None) for text in texts), ("", "", [], False, None)]


def test_the_key_of_a_deleted_row_is_not_given_out_again(db):
    (first,) = insert_rows(Artist, [{"name": "Monet"}])
    Artist.objects.all().delete()
    (second,) = insert_rows(Artist, [{"name": "Manet"}])
    assert first < second < Artist.objects.create(name="Morisot").pk


def test_one_bad_row_keeps_the_others_out(transactional_db):
    with pytest.raises(IntegrityError):
        insert_rows(Artist, [{"name": name} for name in ("Monet", "Manet", "Monet")])
    assert not Artist.objects.exists()


def test_among_takes_more_values_than_a_query_has_parameters(db):
    keys = insert_rows(Artist, [{"name": name} for name in [*AWKWARD, "7"]])
    assert set(Artist.objects.filter(name__in=among(AWKWARD)).values_list("name", flat=True)) == set(AWKWARD)
    assert Artist.objects.filter(pk__in=among(range(keys[1], keys[1] + 40_000))).count() == len(keys) - 1
    assert not Artist.objects.filter(pk__in=among([])).exists()


@pytest.mark.parametrize(
    ("key", "value", "index"),
    [("museum_id", "a", "former_id"), ("accession_number", "a", "former_number"), ("image_id", 1, "former_image")],
)
def test_a_painting_is_found_by_what_was_imported_without_reading_them_all(db, key, value, index):
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET LOCAL enable_seqscan = off")  # as for a large table
    assert index in Painting.objects.filter(changed_here(key), **{f"imported_{key}__in": among([value])}).explain()
