import pytest
from django.db.models import F
from hypothesis import given
from hypothesis import strategies as st

from annotations.collection.models import Painting
from annotations.core.paging import Paginator
from tests.helpers import import_rows

ORDERS = [["pk"], ["-pk"], ["date", "-pk"], [F("artist__name").asc(nulls_last=True), "pk"]]


@pytest.fixture
def paintings(db, tmp_path):
    import_rows(tmp_path, *({"date": str(number % 3), "artist": "ab"[: number % 3]} for number in range(11)))


@given(st.sampled_from(ORDERS), st.integers(1, 12))
def test_the_pages_hold_every_row_once_and_in_order(paintings, order, size):
    rows = Painting.objects.order_by(*order)
    assert [row for page in Paginator(rows.all(), size) for row in page] == list(rows)


@pytest.mark.parametrize("order", ORDERS)
def test_a_late_page_skips_nothing_when_rows_arrive_between_counting_and_reading(paintings, tmp_path, order):
    rows = Painting.objects.order_by(*order)
    before, pages = list(rows.all())[6:9], Paginator(rows.all(), 3)
    assert pages.count == 11
    import_rows(tmp_path, *({"id": f"late-{number}", "date": "9"} for number in range(4)))
    assert list(pages.page(3)) in (before, list(rows.all())[6:9])
