from django.conf import settings
from django.db import models
from django.utils import timezone

from annotations.collection.models import Image


class Bookmark(models.Model):
    """Each picture is compared with those embedded before it, so one number says how far that has come."""

    encoder = models.CharField(max_length=200, primary_key=True)
    compared = models.PositiveIntegerField(default=0)
    seconds_each = models.FloatField(default=0)  # lately

    def __str__(self) -> str:
        return f"{self.compared} pictures compared"


class Sketch(models.Model):
    """Spares reading a thumbnail again whenever a new picture resembles it."""

    image = models.OneToOneField(Image, models.CASCADE, primary_key=True, related_name="+")
    greys = models.BinaryField()

    def __str__(self) -> str:
        return f"Sketch of image {self.pk}"


class Resemblance(models.Model):
    later = models.ForeignKey(Image, models.CASCADE, related_name="+", db_index=False)
    earlier = models.ForeignKey(Image, models.CASCADE, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["later", "earlier"], name="one_resemblance_per_pair")]

    def __str__(self) -> str:
        return f"Image {self.later_id} is a copy of image {self.earlier_id}"


class Distinction(models.Model):
    """A cataloger's word that each painting in `apart` is a different work from every other one in `among`."""

    among = models.JSONField()  # ids
    apart = models.JSONField()  # some or all of those
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Distinction {self.pk}"
