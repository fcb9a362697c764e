import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="Image",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("sha256", models.CharField(max_length=64, unique=True)),
                ("format", models.CharField(max_length=4)),
                ("width", models.PositiveIntegerField()),
                ("height", models.PositiveIntegerField()),
            ],
        ),
        migrations.CreateModel(
            name="Painting",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("museum_id", models.CharField(blank=True, db_index=True, max_length=500, verbose_name="id")),
                (
                    "accession_number",
                    models.CharField(blank=True, db_index=True, max_length=500, verbose_name="accession number"),
                ),
                ("restricted", models.BooleanField(default=False, verbose_name="picture restricted to staff")),
                ("reviewed", models.BooleanField(default=False, verbose_name="reviewed")),
                ("deleted", models.BooleanField(default=False, verbose_name="deleted")),
                ("version", models.PositiveIntegerField(default=1)),
                ("updated_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "split",
                    models.CharField(
                        blank=True,
                        choices=[("train", "Train"), ("val", "Val"), ("test", "Test")],
                        max_length=5,
                        verbose_name="split",
                    ),
                ),
                ("titles", models.JSONField(default=list, verbose_name="titles")),
                ("date", models.CharField(blank=True, max_length=500, verbose_name="date")),
                ("style", models.CharField(blank=True, db_index=True, max_length=500, verbose_name="style")),
                ("file_name", models.CharField(blank=True, db_index=True, max_length=500, verbose_name="file")),
                ("medium", models.TextField(blank=True, max_length=32000, verbose_name="medium")),
                ("dimensions", models.TextField(blank=True, max_length=32000, verbose_name="dimensions")),
                ("credit_line", models.TextField(blank=True, max_length=32000, verbose_name="credit line")),
                ("rights", models.TextField(blank=True, max_length=32000, verbose_name="rights")),
                ("description", models.TextField(blank=True, max_length=32000, verbose_name="description")),
                ("other_columns", models.JSONField(default=dict, verbose_name="other columns")),
                ("imported", models.JSONField(default=dict)),
                ("imported_museum_id", models.CharField(blank=True, db_index=True, max_length=500)),
                ("imported_accession_number", models.CharField(blank=True, db_index=True, max_length=500)),
            ],
        ),
        migrations.CreateModel(
            name="Tag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("label", models.CharField(max_length=500, verbose_name="label")),
                ("synonyms", models.JSONField(default=list, verbose_name="synonyms")),
                ("uri", models.URLField(blank=True, max_length=500, verbose_name="vocabulary URI")),
                ("version", models.PositiveIntegerField(default=1)),
            ],
        ),
        migrations.CreateModel(
            name="Artist",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("name", models.CharField(max_length=500, unique=True, verbose_name="name")),
                ("folded_name", models.CharField(db_index=True, max_length=500)),
                (
                    "merged_into",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="spellings",
                        to="collection.artist",
                        verbose_name="merged into",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Change",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "action",
                    models.CharField(
                        choices=[
                            ("import", "Imported"),
                            ("edit", "Edited"),
                            ("replace_image", "Replaced the picture"),
                            ("delete", "Deleted"),
                            ("restore", "Brought back"),
                            ("review", "Reviewed"),
                            ("review_tag", "Reviewed by tag"),
                            ("edit_tag", "Edited a tag"),
                            ("merge_artists", "Merged artists"),
                            ("undo", "Undid a change"),
                        ],
                        max_length=20,
                    ),
                ),
                ("note", models.TextField(blank=True)),
                ("made_at", models.DateTimeField(default=django.utils.timezone.now)),
                (
                    "user",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, to=settings.AUTH_USER_MODEL
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="SearchEntry",
            fields=[
                (
                    "painting",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="search",
                        serialize=False,
                        to="collection.painting",
                    ),
                ),
                ("sort_title", models.CharField(db_index=True, max_length=100)),
                ("headline", models.TextField()),
                ("text", models.TextField()),
            ],
        ),
        migrations.AddField(
            model_name="painting",
            name="artist",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="paintings",
                to="collection.artist",
                verbose_name="artist",
            ),
        ),
        migrations.AddField(
            model_name="painting",
            name="image",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.PROTECT,
                related_name="paintings",
                to="collection.image",
                verbose_name="picture",
            ),
        ),
        migrations.AddField(
            model_name="painting",
            name="imported_image",
            field=models.ForeignKey(
                null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="collection.image"
            ),
        ),
        migrations.CreateModel(
            name="Revision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("is_addition", models.BooleanField(default=False)),
                ("before", models.JSONField(default=dict)),
                ("after", models.JSONField(default=dict)),
                ("undone", models.BooleanField(default=False)),
                (
                    "artist",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="collection.artist",
                    ),
                ),
                (
                    "change",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="revisions", to="collection.change"
                    ),
                ),
                (
                    "painting",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="collection.painting",
                    ),
                ),
                (
                    "tag",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="revisions",
                        to="collection.tag",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="PaintingTag",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "origin",
                    models.CharField(
                        choices=[
                            ("import", "imported"),
                            ("person", "written by a person"),
                            ("accepted", "suggested, and accepted unchanged"),
                            ("edited", "suggested, then edited"),
                        ],
                        max_length=10,
                    ),
                ),
                ("person", models.CharField(blank=True, max_length=150)),
                ("model_version", models.CharField(blank=True, max_length=100)),
                (
                    "painting",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="tag_links",
                        to="collection.painting",
                    ),
                ),
                (
                    "tag",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT, related_name="links", to="collection.tag"
                    ),
                ),
            ],
        ),
        migrations.AddField(
            model_name="painting",
            name="tags",
            field=models.ManyToManyField(
                related_name="paintings", through="collection.PaintingTag", to="collection.tag", verbose_name="tags"
            ),
        ),
        migrations.CreateModel(
            name="TagName",
            fields=[
                ("key", models.CharField(max_length=500, primary_key=True, serialize=False)),
                (
                    "tag",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="names", to="collection.tag"
                    ),
                ),
            ],
        ),
        migrations.AddConstraint(
            model_name="paintingtag",
            constraint=models.UniqueConstraint(fields=("painting", "tag"), name="tag_once_per_painting"),
        ),
        migrations.AddIndex(
            model_name="painting",
            index=models.Index(condition=models.Q(("deleted", False)), fields=["id"], name="painting_present"),
        ),
        migrations.AddIndex(
            model_name="painting",
            index=models.Index(
                condition=models.Q(("deleted", False), ("reviewed", False)), fields=["id"], name="painting_to_review"
            ),
        ),
        migrations.AddConstraint(
            model_name="painting",
            constraint=models.UniqueConstraint(
                condition=models.Q(("museum_id", ""), _negated=True), fields=("museum_id",), name="one_painting_per_id"
            ),
        ),
    ]
