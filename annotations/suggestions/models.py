from django.db import models

from annotations.collection.models import Image, Painting, Revision, Tag

STARTER_VERSION = "starter"  # the model version of suggestions made without training


class Embedding(models.Model):
    image = models.ForeignKey(Image, models.CASCADE, related_name="embeddings")
    encoder = models.CharField(max_length=200)
    vector = models.BinaryField()  # little-endian float16

    class Meta:
        constraints = [models.UniqueConstraint(fields=["encoder", "image"], name="one_embedding_per_encoder")]

    def __str__(self) -> str:
        return f"Embedding of image {self.image_id}"


class PhraseEmbedding(models.Model):
    """Lets the web process, which has no encoder, rank pictures by a tag."""

    digest = models.CharField(max_length=64, unique=True)  # of the encoder's key and the phrase
    vector = models.BinaryField()

    def __str__(self) -> str:
        return self.digest


class Suggestions(models.Model):
    """All that the engines offer for a painting. Replaced freely, since none of it is a fact."""

    painting = models.OneToOneField(Painting, models.CASCADE, primary_key=True, related_name="suggestions")
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")  # they hold only for this picture
    # Digests of what each list was made from, which tell when it is out of date.
    titles_basis = models.CharField(max_length=16)
    tags_basis = models.CharField(max_length=16)
    titles_version = models.CharField(max_length=100)
    tags_version = models.CharField(max_length=100)
    titles = models.JSONField()  # of `ScoredTitle`, best first
    tags = models.JSONField()  # of `ScoredTag`, best first

    def __str__(self) -> str:
        return f"Suggestions for painting {self.pk}"


class Outcome(models.TextChoices):
    ACCEPTED = "accepted"
    EDITED = "edited"
    REJECTED = "rejected"
    OWN = "own"  # the cataloger's own words


class DecisionQuerySet(models.QuerySet["Decision"]):
    def standing(self) -> "DecisionQuerySet":
        return self.filter(revision__undone=False)


class Decision(models.Model):
    """A cataloger's answer on a tag or, without one, on the titles. Undoing its revision withdraws it."""

    revision = models.ForeignKey(Revision, models.CASCADE, related_name="decisions")
    painting = models.ForeignKey(Painting, models.CASCADE, related_name="decisions")
    image = models.ForeignKey(Image, models.PROTECT, null=True, related_name="+")  # the picture that was judged
    tag = models.ForeignKey(Tag, models.PROTECT, null=True, related_name="decisions")
    outcome = models.CharField(max_length=10, choices=Outcome)
    model_version = models.CharField(max_length=100, blank=True)
    suggested_title = models.TextField(blank=True)  # the one picked or, where all were rejected, the first
    title = models.TextField(blank=True)

    objects = DecisionQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.outcome}: {self.tag or self.title}"
