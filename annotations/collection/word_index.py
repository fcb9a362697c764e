"""Asks the database's own full-text index, which its migration makes and the database keeps up to date."""

from collections.abc import Sequence
from typing import Any

from django.db.models import BooleanField, F, Func

LETTERS_INDEXED = 100  # of a word, as the migration has it


class HasWordsBeginning(Func):
    """Whether a painting has, for each of these folded words, one that begins with its first `LETTERS_INDEXED`."""

    output_field = BooleanField()

    def __init__(self, words: Sequence[str]) -> None:
        super().__init__(F("pk"), F("search__text"), F("search__tags"))
        self._words = [word[:LETTERS_INDEXED] for word in words]  # letters and digits, so none needs escaping

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> tuple[str, Any]:
        key = compiler.compile(self.source_expressions[0])[0]
        matching = "SELECT rowid FROM collection_words WHERE collection_words MATCH %s"
        return f"{key} IN ({matching})", [" ".join(f'"{word}"*' for word in self._words)]

    def as_postgresql(self, compiler: Any, connection: Any, **extra: Any) -> tuple[str, Any]:
        text, tags = (compiler.compile(column)[0] for column in self.source_expressions[1:])
        return f"collection_words({text}, {tags}) @@ %s::tsquery", [" & ".join(f"'{word}':*" for word in self._words)]
