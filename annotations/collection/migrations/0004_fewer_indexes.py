from typing import Any

import django.db.models.deletion
from django.db import migrations, models

UNINDEXED = {
    "collection_painting": "museum_id accession_number style file_name "
    "imported_museum_id imported_accession_number imported_image_id",
    "collection_revision": "artist_id tag_id",
}


def drop_indexes(apps: Any, editor: Any) -> None:
    """In place of `AlterField`, for which SQLite would copy the whole table each time."""
    for table, columns in UNINDEXED.items():
        with editor.connection.cursor() as cursor:
            constraints = editor.connection.introspection.get_constraints(cursor, table)
        for name, about in constraints.items():
            if about["index"] and not about["unique"] and about["columns"][0] in columns.split():
                editor.execute(f"DROP INDEX {editor.quote_name(name)}")


class Migration(migrations.Migration):
    dependencies = [
        ("collection", "0003_tags_apart_in_search"),
    ]

    operations = [
        migrations.RunPython(drop_indexes, migrations.RunPython.noop),
        migrations.SeparateDatabaseAndState(
            state_operations=[
                migrations.AlterField(
                    model_name="painting",
                    name="accession_number",
                    field=models.CharField(blank=True, max_length=500, verbose_name="accession number"),
                ),
                migrations.AlterField(
                    model_name="painting",
                    name="file_name",
                    field=models.CharField(blank=True, max_length=500, verbose_name="file"),
                ),
                migrations.AlterField(
                    model_name="painting",
                    name="imported_accession_number",
                    field=models.CharField(blank=True, max_length=500),
                ),
                migrations.AlterField(
                    model_name="painting",
                    name="imported_image",
                    field=models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="collection.image",
                    ),
                ),
                migrations.AlterField(
                    model_name="painting",
                    name="imported_museum_id",
                    field=models.CharField(blank=True, max_length=500),
                ),
                migrations.AlterField(
                    model_name="painting",
                    name="museum_id",
                    field=models.CharField(blank=True, max_length=500, verbose_name="id"),
                ),
                migrations.AlterField(
                    model_name="painting",
                    name="style",
                    field=models.CharField(blank=True, max_length=500, verbose_name="style"),
                ),
                migrations.AlterField(
                    model_name="revision",
                    name="artist",
                    field=models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="collection.artist",
                    ),
                ),
                migrations.AlterField(
                    model_name="revision",
                    name="tag",
                    field=models.ForeignKey(
                        db_index=False,
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="collection.tag",
                    ),
                ),
            ]
        ),
        migrations.AddIndex(
            model_name="painting",
            index=models.Index(fields=["museum_id"], name="painting_id"),
        ),
        migrations.AddIndex(
            model_name="painting",
            index=models.Index(fields=["accession_number"], name="painting_number"),
        ),
        migrations.AddIndex(
            model_name="painting",
            index=models.Index(fields=["style"], name="painting_style"),
        ),
        migrations.AddIndex(
            model_name="painting",
            index=models.Index(fields=["file_name"], name="painting_file"),
        ),
        migrations.AddIndex(
            model_name="painting",
            index=models.Index(
                condition=models.Q(("imported_museum_id", models.F("museum_id")), _negated=True),
                fields=["imported_museum_id"],
                name="former_id",
            ),
        ),
        migrations.AddIndex(
            model_name="painting",
            index=models.Index(
                condition=models.Q(("imported_accession_number", models.F("accession_number")), _negated=True),
                fields=["imported_accession_number"],
                name="former_number",
            ),
        ),
        migrations.AddIndex(
            model_name="painting",
            index=models.Index(
                condition=models.Q(("imported_image_id", models.F("image_id")), _negated=True),
                fields=["imported_image"],
                name="former_image",
            ),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(
                condition=models.Q(("artist__isnull", False)), fields=["artist"], name="revision_of_artist"
            ),
        ),
        migrations.AddIndex(
            model_name="revision",
            index=models.Index(condition=models.Q(("tag__isnull", False)), fields=["tag"], name="revision_of_tag"),
        ),
    ]
