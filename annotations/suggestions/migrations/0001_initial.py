import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    initial = True

    dependencies = [
        ("collection", "0001_initial"),
    ]

    operations = [
        migrations.CreateModel(
            name="PhraseEmbedding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("digest", models.CharField(max_length=64, unique=True)),
                ("vector", models.BinaryField()),
            ],
        ),
        migrations.CreateModel(
            name="Decision",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                (
                    "outcome",
                    models.CharField(
                        choices=[
                            ("accepted", "Accepted"),
                            ("edited", "Edited"),
                            ("rejected", "Rejected"),
                            ("own", "Own"),
                        ],
                        max_length=10,
                    ),
                ),
                ("model_version", models.CharField(blank=True, max_length=100)),
                ("suggested_title", models.TextField(blank=True)),
                ("title", models.TextField(blank=True)),
                (
                    "image",
                    models.ForeignKey(
                        null=True, on_delete=django.db.models.deletion.PROTECT, related_name="+", to="collection.image"
                    ),
                ),
                (
                    "painting",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="collection.painting"
                    ),
                ),
                (
                    "revision",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="decisions", to="collection.revision"
                    ),
                ),
                (
                    "tag",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="decisions",
                        to="collection.tag",
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Suggestions",
            fields=[
                (
                    "painting",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="suggestions",
                        serialize=False,
                        to="collection.painting",
                    ),
                ),
                ("titles_basis", models.CharField(max_length=16)),
                ("tags_basis", models.CharField(max_length=16)),
                ("titles_version", models.CharField(max_length=100)),
                ("tags_version", models.CharField(max_length=100)),
                ("titles", models.JSONField()),
                ("tags", models.JSONField()),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="+", to="collection.image"
                    ),
                ),
            ],
        ),
        migrations.CreateModel(
            name="Embedding",
            fields=[
                ("id", models.BigAutoField(auto_created=True, primary_key=True, serialize=False, verbose_name="ID")),
                ("encoder", models.CharField(max_length=200)),
                ("vector", models.BinaryField()),
                (
                    "image",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE, related_name="embeddings", to="collection.image"
                    ),
                ),
            ],
            options={
                "constraints": [models.UniqueConstraint(fields=("encoder", "image"), name="one_embedding_per_encoder")],
            },
        ),
    ]
