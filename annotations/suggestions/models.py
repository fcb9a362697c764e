from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import MAX_NAME_LENGTH, Image, Painting, Revision, Tag
from annotations.jobs.models import Job

STARTER_VERSION = "starter"  # the model version of suggestions made without training
HINT_VERSION = "discovery"  # and of those that a description prompted
BY_TAG_VERSION = "review-by-tag"  # which ranks by the tag and its examples, whichever version is live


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


class Kind(models.TextChoices):
    TITLES = "titles", _("Titles")
    TAGS = "tags", _("Tags")


class ModelVersionQuerySet(models.QuerySet["ModelVersion"]):
    def finished(self) -> "ModelVersionQuerySet":
        return self.filter(finished_at__isnull=False)


class ModelVersion(models.Model):
    """One training's result. Nothing of it changes once it is finished. Each kind has an untrained starter."""

    kind = models.CharField(max_length=10, choices=Kind)
    number = models.PositiveIntegerField()  # 0 for the starter
    engine = models.CharField(max_length=50)
    engine_settings = models.JSONField(default=dict)  # with the seed
    requested_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    encoder = models.CharField(max_length=200, blank=True)
    last_decision_id = models.PositiveBigIntegerField(default=0)  # the newest that it can have learnt from
    examples = models.PositiveIntegerField(default=0)
    data_fingerprint = models.CharField(max_length=64, blank=True)
    file_sha256 = models.CharField(max_length=64, blank=True)
    curves = models.JSONField(default=dict)  # each curve's loss, epoch by epoch

    objects = ModelVersionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["kind", "number"], name="one_version_per_number"),
            models.UniqueConstraint(fields=["kind"], condition=models.Q(finished_at=None), name="one_training_at_once"),
        ]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("training:version", args=[self.pk])

    @property
    def is_starter(self) -> bool:
        return self.number == 0

    @property
    def name(self) -> str:
        return STARTER_VERSION if self.is_starter else f"{self.kind}-{self.number}"


class Promotion(models.Model):
    """The latest of a kind names its live version."""

    version = models.ForeignKey(ModelVersion, models.PROTECT, related_name="promotions")
    replaced = models.ForeignKey(ModelVersion, models.PROTECT, related_name="+")
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.version} in place of {self.replaced}"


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
    # What the engines were told of the painting.
    artist = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    style = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    # By which the review queue can be ordered.
    certainty = models.FloatField(default=0, db_index=True)
    informativeness = models.FloatField(default=0, db_index=True)

    def __str__(self) -> str:
        return f"Suggestions for painting {self.pk}"


class TagHintQuerySet(models.QuerySet["TagHint"]):
    def in_force(self) -> "TagHintQuerySet":
        """A hint follows its tag into a merge, and lapses when the tag leaves the vocabulary."""
        surviving = Coalesce(models.OuterRef("tag__merged_into"), models.OuterRef("tag"))
        return self.filter(models.Exists(Tag.objects.in_use().filter(pk=surviving)))

    def of_tag(self, tag_id: int) -> "TagHintQuerySet":
        return self.in_force().filter(tag__in=Tag.objects.filter(models.Q(pk=tag_id) | models.Q(merged_into=tag_id)))


class TagHint(models.Model):
    """A tag that the painting's description supports. Like any suggestion, it is no fact until someone accepts it."""

    painting = models.ForeignKey(Painting, models.CASCADE, related_name="tag_hints", db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="hints")
    evidence = models.TextField()  # the sentence

    objects = TagHintQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["painting", "tag"], name="one_hint_per_tag")]

    def __str__(self) -> str:
        return self.evidence


class Outcome(models.TextChoices):
    ACCEPTED = "accepted"
    EDITED = "edited"
    REJECTED = "rejected"
    OWN = "own"  # the cataloger's own words


class DecisionQuerySet(models.QuerySet["Decision"]):
    def standing(self) -> "DecisionQuerySet":
        return self.filter(revision__undone=False)

    def about(self, kind: str) -> "DecisionQuerySet":
        return self.filter(tag__isnull=kind == Kind.TITLES)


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

    class Meta:
        indexes = [models.Index(fields=["outcome", "model_version", "tag", "id"], name="decision_tally")]

    def __str__(self) -> str:
        return f"{self.outcome}: {self.tag or self.title}"
