import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotations.collection.models import Change
from annotations.collection.outcomes import Outcome
from annotations.jobs.models import Job, Status


class SavedMapping(models.Model):
    """What someone chose for a sheet's columns, for every later sheet with the same headings."""

    signature = models.CharField(max_length=64, unique=True)
    uses = models.JSONField()  # by heading

    def __str__(self) -> str:
        return ", ".join(self.uses)


class SheetColumns(models.Model):
    """Those of an imported sheet. Paintings hold neither their order nor the empty ones, and an export needs both."""

    change = models.OneToOneField(Change, models.CASCADE, primary_key=True, related_name="+")
    kept = models.JSONField()  # headings
    used_as_fields = models.JSONField()

    def __str__(self) -> str:
        return ", ".join(self.kept)


class Transfer(models.Model):
    """An import or export that a worker does, with its files in storage."""

    name = models.TextField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    token = models.UUIDField(default=uuid.uuid4)  # names its files
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # the latest
    files = models.JSONField(default=list)  # their names; an import's sheet comes before its ZIP file
    notes = models.JSONField(default=list)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @property
    def is_under_way(self) -> bool:
        return self.job is not None and self.job.status in (Status.QUEUED, Status.RUNNING)

    def stored_name(self, file_name: str) -> str:
        return f"exchange/{self.token}-{file_name}"


class Stage(models.TextChoices):
    CHECKING = "checking"
    REFUSED = "refused"
    PREVIEWED = "previewed"
    IMPORTING = "importing"
    IMPORTED = "imported"


class Import(Transfer):
    stage = models.CharField(max_length=10, choices=Stage)
    is_demo = models.BooleanField(default=False)
    mapping = models.JSONField(default=dict)  # the user's choice of uses, by heading
    columns = models.JSONField(default=list)  # of `Column`, as the sheet was last read
    refusal = models.TextField(blank=True)
    change = models.ForeignKey(Change, models.SET_NULL, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("exchange:import", args=[self.pk])


class ImportRow(models.Model):
    """What became of one record or, in a preview, what would."""

    run = models.ForeignKey(Import, models.CASCADE, related_name="rows", db_index=False)
    number = models.PositiveIntegerField()
    place = models.TextField()
    label = models.TextField(blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome)
    remarks = models.TextField(blank=True)
    differences = models.JSONField(default=list)  # each a field's name, its value before, and after
    painting_pk = models.BigIntegerField(null=True)  # no relation, since a report must hold nothing in place
    lacks_picture = models.BooleanField(default=False)
    has_conflict = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["run", "number"], name="one_outcome_per_record")]

    def __str__(self) -> str:
        return self.place


class Export(Transfer):
    """`name` is that of its file."""

    options = models.JSONField()  # as `ExportOptions.as_json` gives them
    count = models.PositiveIntegerField(null=True)  # of its paintings, once it is written
    size = models.PositiveBigIntegerField(default=0)

    def get_absolute_url(self) -> str:
        return reverse("exchange:export", args=[self.pk])
