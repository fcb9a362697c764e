from dataclasses import dataclass, field, replace

from django.utils.translation import gettext as _

from annotations.core.charts import Chart
from annotations.core.tables import Table

ROWS_SHOWN = 15


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    tables: list[Table] = field(default_factory=list)
    charts: list[Chart] = field(default_factory=list)
    has_reconstructions: bool = False

    @property
    def previews(self) -> list[tuple[Table, int]]:
        """The top of each table, with the number of rows that only its download has."""
        return [(replace(table, rows=table.rows[:ROWS_SHOWN]), len(table.rows[ROWS_SHOWN:])) for table in self.tables]


def stop_words(are_kept: bool) -> str:
    return _("with stop words") if are_kept else _("no stop words")
