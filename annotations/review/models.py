from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import Painting


class Hold(models.Model):
    """Keeps a painting out of other catalogers' queues for a while."""

    painting = models.OneToOneField(Painting, models.CASCADE, primary_key=True, related_name="hold")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="holds")
    until = models.DateTimeField()
    is_open = models.BooleanField()  # on the cataloger's screen, rather than preloaded

    def __str__(self) -> str:
        return f"{self.user} has {self.painting}"


class Skip(models.Model):
    painting = models.ForeignKey(Painting, models.CASCADE, related_name="skips")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="skips")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "painting"], name="one_skip_per_cataloger")]

    def __str__(self) -> str:
        return f"{self.user} skipped {self.painting}"


class Order(models.TextChoices):
    AS_ADDED = "as_added", _("As added")
    CERTAIN = "certain", _("Most certain first")
    INFORMATIVE = "informative", _("Most informative first")


class Preference(models.Model):
    user = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+")
    order = models.CharField(max_length=20, choices=Order)

    def __str__(self) -> str:
        return self.get_order_display()
