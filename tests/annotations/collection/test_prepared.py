from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from annotations.collection.models import Painting
from annotations.collection.prepared import FEW_KEYS, prepared
from tests.helpers import import_rows

IDS = ["p0", "p1", "p2", "p3", "p4"]


def chosen(ids, after, before, *, backwards):
    paintings = Painting.objects.filter(museum_id__in=ids, pk__gt=after, updated_at__lt=before).select_related("artist")
    return paintings.exclude(style="100%s").order_by("-pk" if backwards else "pk")


prepared_chosen = prepared(chosen)


@pytest.fixture
def paintings(db, tmp_path):
    return import_rows(tmp_path, *({"title": f"Title {key}", "artist": f"Painter {key}"} for key in IDS))


@given(st.sets(st.sampled_from([*IDS, "%s", "'"])), st.integers(-1, 4), st.sampled_from([-1, 1]), st.booleans())
def test_it_gives_what_the_queryset_would(paintings, ids, skipped, hours, backwards):
    arguments = ids, paintings[0].pk + skipped, timezone.now() + timedelta(hours=hours)
    ours, djangos = (
        [(p.titles, p.artist.name, p.updated_at) for p in query(*arguments, backwards=backwards)]
        for query in (prepared_chosen, chosen)
    )
    assert ours == djangos


def test_each_call_reads_the_database_anew(paintings):
    dates = prepared(lambda pk: Painting.objects.filter(pk=pk).values_list("date", flat=True))
    assert dates(paintings[0].pk) == [""]
    Painting.objects.update(date="1665")
    assert dates(paintings[0].pk) == ["1665"]
    assert dates(10**30) == []


@pytest.mark.skipif(connection.vendor != "postgresql", reason="only PostgreSQL plans on a server")
@pytest.mark.parametrize(("how_many", "replays"), [(FEW_KEYS, [(3,)]), (FEW_KEYS + 1, [])])
def test_a_plan_is_kept_for_a_few_keys_only(db, how_many, replays):
    marked = prepared(lambda ids: Painting.objects.filter(museum_id__in=ids).values(**{f"of_{how_many}": F("pk")}))
    for _call in range(3):
        marked(list(map(str, range(how_many))))
    with connection.cursor() as cursor:
        cursor.execute("SELECT generic_plans FROM pg_prepared_statements WHERE statement ~ %s", [f"of_{how_many}"])
        assert cursor.fetchall() == replays
