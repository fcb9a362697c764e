from typing import Any

from django.core import paginator
from django.db.models import QuerySet


class Paginator(paginator.Paginator):
    """Reads a page from the nearer end, since a database walks over every row that it skips."""

    def page(self, number: Any) -> paginator.Page:
        page = super().page(number)
        start, end = page.start_index() - 1, page.end_index()
        if isinstance(self.object_list, QuerySet) and start > self.count / 2 and _has_one_order(self.object_list):
            backwards = list(self.object_list.reverse()[self.count - end : self.count - start])
            if self.object_list.count() == self.count:  # or the end has moved meanwhile, and rows would be missed
                page.object_list = backwards[::-1]
        return page


def _has_one_order(rows: QuerySet[Any, Any]) -> bool:
    """Rows that tie need not come backwards when the order is reversed."""
    return not rows.query.is_sliced and any(term in ("pk", "-pk") for term in rows.query.order_by)
