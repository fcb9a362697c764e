from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import Image, Painting, Split
from annotations.suggestions.models import Kind, ModelVersion


class Placement(models.Model):
    """A painting's one split, for all engines. It moves with a new picture, when a sheet says so, or to a copy."""

    painting = models.OneToOneField(Painting, models.CASCADE, primary_key=True, related_name="placement")
    split = models.CharField(max_length=5, choices=Split)
    family = models.PositiveBigIntegerField(db_index=True)  # shared by near-duplicates
    # What it was placed by.
    image = models.ForeignKey(Image, models.CASCADE, related_name="+")
    asked_split = models.CharField(max_length=5, blank=True)

    def __str__(self) -> str:
        return self.split


class StyleGroup(models.Model):
    """With none stored, the paper's groups hold."""

    name = models.CharField(max_length=100, unique=True)
    styles = models.JSONField()

    def __str__(self) -> str:
        return self.name


class Evaluation(models.Model):
    """A version beside the one that was live, on held-out paintings that neither trained on."""

    version = models.OneToOneField(ModelVersion, models.CASCADE, primary_key=True, related_name="evaluation")
    rival = models.ForeignKey(ModelVersion, models.SET_NULL, null=True, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)
    basis = models.CharField(max_length=64)  # a digest of the held-out paintings and the style groups
    paintings = models.PositiveIntegerField()  # with none, there are no results
    score = models.FloatField(null=True)  # CIDEr, or mean average precision
    lead = models.JSONField(null=True)  # over the rival: the difference, then its 95% interval
    results = models.JSONField(default=dict)  # laid out by `titles.evaluate` or `tags.evaluate`
    notes = models.JSONField(default=list)

    def __str__(self) -> str:
        return f"Evaluation of {self.version}"


class Policy(models.Model):
    """When retraining starts by itself."""

    kind = models.CharField(max_length=10, choices=Kind, primary_key=True)
    after_decisions = models.PositiveIntegerField(
        _("Retrain by itself after this many new decisions"), null=True, blank=True
    )
    promotes = models.BooleanField(_("Make such a version live if it is no worse"), default=False)
    last_decision_id = models.PositiveBigIntegerField(default=0)  # when a training last began

    def __str__(self) -> str:
        return self.kind
