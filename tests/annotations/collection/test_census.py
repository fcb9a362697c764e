import pytest
from django.db import transaction
from django.db.models import Count
from hypothesis import given
from hypothesis import strategies as st

from annotations.collection.bulk import delete_rows, insert_rows
from annotations.collection.census import census
from annotations.collection.models import Image, Painting
from tests.helpers import import_rows

STATES = st.fixed_dictionaries({}, optional=dict.fromkeys(["deleted", "reviewed", "image_id"], st.booleans()))
STEPS = st.tuples(st.sampled_from(["add", "change", "remove", "roll back"]), STATES, st.integers(1, 3))


@given(st.lists(STEPS, max_size=8))
def test_it_follows_every_write_however_made(db, steps):
    image, _is_new = Image.objects.get_or_create(sha256="0" * 64, format="png", width=1, height=1)
    for action, state, how_many in steps:
        values = state | ({"image_id": image.pk if state["image_id"] else None} if "image_id" in state else {})
        some = list(Painting.objects.order_by("-pk").values_list("pk", flat=True)[:how_many])
        with transaction.atomic():
            if action == "remove":
                delete_rows(Painting, ["id"], [(pk,) for pk in some])
            elif action == "change":
                Painting.objects.filter(pk__in=some).update(style="any", **values)
            else:
                insert_rows(Painting, [{"date": "1665", **values}] * how_many)
            transaction.set_rollback(action == "roll back")
        present = [painting for painting in Painting.objects.all() if not painting.deleted]
        assert census() == (len(present), sum(bool(each.image_id and not each.reviewed) for each in present))


@pytest.mark.parametrize(
    "narrowed",
    [
        lambda every: every,
        lambda every: every.order_by("-pk").values_list("pk"),
        lambda every: every[1:],
        lambda every: every.none(),
        lambda every: every.filter(style="Baroque"),
        lambda every: every.values("style").distinct(),
        lambda every: every.values("style").annotate(Count("pk")),
        lambda every: every.values("tags__label"),
        lambda every: every.union(every, all=True),
    ],
)
def test_it_answers_only_for_the_whole_collection(db, tmp_path, narrowed):
    *_kept, last = import_rows(tmp_path, *({"style": style, "tags": "sea|ship"} for style in ["Baroque", *"RRR"]))
    Painting.objects.filter(pk=last.pk).update(deleted=True)
    assert narrowed(Painting.objects.present()).count() == len(narrowed(Painting.objects.present()))


def test_the_gallery_does_not_count_the_collection(cleo, tmp_path, django_assert_max_num_queries):
    import_rows(tmp_path, {"title": "One"}, {"title": "Two"})
    with django_assert_max_num_queries(20) as made:
        assert "2 paintings" in cleo.client.get("/paintings/").text
    assert not any("COUNT(" in query["sql"] for query in made)
