from typing import Any

from django.db import migrations, models

_ADD = "INSERT INTO collection_words (rowid, text, tags) VALUES (new.painting_id, new.text, new.tags);"
_REMOVE = (
    "INSERT INTO collection_words (collection_words, rowid, text, tags) "
    "VALUES ('delete', old.painting_id, old.text, old.tags);"
)
# The entries' words are folded and parted by spaces already, so neither database is left to decide what a word is.
STATEMENTS = {
    "sqlite": [
        "DROP TABLE IF EXISTS collection_words",  # restoring a backup drops only the models' tables
        "CREATE VIRTUAL TABLE collection_words USING fts5(text, tags, content=collection_searchentry, "
        "content_rowid=painting_id, tokenize=ascii, detail=none, columnsize=0)",
        "INSERT INTO collection_words (collection_words) VALUES ('rebuild')",
        f"CREATE TRIGGER collection_words_added AFTER INSERT ON collection_searchentry BEGIN {_ADD} END",
        f"CREATE TRIGGER collection_words_removed AFTER DELETE ON collection_searchentry BEGIN {_REMOVE} END",
        "CREATE TRIGGER collection_words_changed AFTER UPDATE ON collection_searchentry "
        f"WHEN old.text != new.text OR old.tags != new.tags BEGIN {_REMOVE} {_ADD} END",
    ],
    "postgresql": [
        # A tsvector holds 1 MB, and 2 kB of a word. The cost keeps the planner from computing one for every row.
        "CREATE OR REPLACE FUNCTION collection_words(text, text) RETURNS tsvector "
        "LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE COST 1000 AS $$ BEGIN RETURN array_to_tsvector("
        "array_remove(string_to_array(left($2 || $1, 250000), ' '), '')::varchar(100)[]); END $$",
        "CREATE INDEX collection_words ON collection_searchentry USING gin (collection_words(text, tags))",
    ],
}


def index_words(apps: Any, schema_editor: Any) -> None:
    for statement in STATEMENTS[schema_editor.connection.vendor]:
        schema_editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("collection", "0004_fewer_indexes")]

    operations = [
        migrations.AlterField(model_name="searchentry", name="sort_title", field=models.CharField(max_length=100)),
        migrations.AddIndex(
            model_name="searchentry", index=models.Index(fields=["sort_title"], name="search_by_title")
        ),
        migrations.AddIndex(
            model_name="painting",
            index=models.Index(
                condition=models.Q(("deleted", False), ("image__isnull", False), ("reviewed", False)),
                fields=["image"],
                name="picture_to_review",
            ),
        ),
        migrations.RunPython(index_words),
    ]
