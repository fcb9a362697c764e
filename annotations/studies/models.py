import hashlib
import secrets

from django.conf import settings
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotations.collection.models import MAX_NAME_LENGTH, Image, Painting, Revision
from annotations.jobs.models import Job

MAX_PAINTINGS = 2_000
MAX_HAND = 500
MAX_COMMENT_LENGTH = 2_000
MAX_LABEL_LENGTH = 150
SECRET_PATTERN = "[0-9a-f]{32}"  # what `new_secret` gives

# A title's source is one of these, or the name of a model version.
REAL, DECOY = "real", "decoy"
CONTROLS = {REAL: _("Real titles"), DECOY: _("Other paintings’ titles")}
WHOLE_SET = ""  # among the style groups, all of them together

ANCHORS = {
    1: _("Does not fit"),
    2: _("Fits poorly"),
    3: _("Fits in part"),
    4: _("Fits well"),
    5: _("Fits perfectly"),
}


def new_secret() -> str:
    return secrets.token_hex(16)


def source_name(source: str) -> str:
    return str(CONTROLS.get(source, source))


def between(least: int, most: int) -> list:
    return [MinValueValidator(least), MaxValueValidator(most)]


class Panel(models.TextChoices):
    EXPERT = "expert", _("Experts")
    NON_EXPERT = "non-expert", _("Non-experts")


class Stage(models.TextChoices):
    DRAFT = "draft", _("Draft")
    READY = "ready", _("Ready to open")
    OPEN = "open", _("Open")
    CLOSED = "closed", _("Closed")


class Sampling(models.TextChoices):
    BY_GROUP = "by-group", _("Held-out paintings from each style group")
    AT_RANDOM = "at-random", _("Held-out paintings at random")
    PICKED = "picked", _("Picked one by one")


class Study(models.Model):
    name = models.CharField(_("name"), max_length=MAX_LABEL_LENGTH)
    instructions = models.TextField(_("instructions"), max_length=10_000, blank=True)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.DRAFT)
    is_imported = models.BooleanField(default=False)  # its items came from a file, and it has no questionnaire
    created_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    opened_at = models.DateTimeField(null=True)
    closed_at = models.DateTimeField(null=True)

    versions = models.JSONField(default=list)  # of names
    sampling = models.CharField(_("paintings"), max_length=10, choices=Sampling, default=Sampling.BY_GROUP)
    per_group = models.PositiveIntegerField(_("paintings from each style group"), default=5, validators=between(1, 200))
    size = models.PositiveIntegerField(_("paintings at random"), default=50, validators=between(1, MAX_PAINTINGS))
    seed = models.PositiveIntegerField(_("seed"), default=1, validators=between(0, 10**9))
    picked = models.ManyToManyField(Painting, related_name="+")
    with_real_titles = models.BooleanField(_("add the real titles"), default=False)
    with_decoys = models.BooleanField(_("add titles of other paintings"), default=False)
    hand_size = models.PositiveIntegerField(
        _("most titles for one rater"), default=120, validators=between(5, MAX_HAND)
    )
    accounts_panel = models.CharField(max_length=10, choices=Panel, blank=True, default=Panel.EXPERT)

    # What a worker makes of the design.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    edition = models.PositiveIntegerField(default=0)  # tells a worker that the design has changed under it
    groups = models.JSONField(default=list)  # of names, in order
    held_out_scores = models.JSONField(default=dict)  # by version, then style group, then metric
    notes = models.JSONField(default=list)  # sentences for the methods

    raters_numbered = models.PositiveIntegerField(default=0)
    withdrawals = models.PositiveIntegerField(default=0)  # all that is kept of them

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("studies:study", args=[self.pk])

    @property
    def is_frozen(self) -> bool:
        return self.stage in (Stage.OPEN, Stage.CLOSED)


def locked(study: Study) -> Study:
    """As it is now, and kept so until the transaction ends."""
    return Study.objects.select_for_update().get(pk=study.pk)


def key_of(painting: Painting) -> str:
    """The museum's own name for it, where that is sure to be its alone. Never its file's, which often is the title."""
    return painting.museum_id or f"{painting.accession_number or 'painting'} #{painting.pk}"


class SampledPaintingQuerySet(models.QuerySet["SampledPainting"]):
    def restricted(self) -> "SampledPaintingQuerySet":
        """As of now: the one thing about a study's paintings that is not frozen."""
        restricted = Painting.objects.filter(restricted=True)
        is_restricted = models.Exists(restricted.filter(pk=models.OuterRef("painting")))
        shares_picture = models.Exists(restricted.filter(image=models.OuterRef("image")))
        # A restriction may have been lifted only because the painting has another picture now.
        flips = Revision.objects.filter(painting=models.OuterRef("painting"), after__has_key="restricted")
        was_replaced = models.Exists(flips.exclude(painting__image=models.OuterRef("image")))
        return self.filter(is_restricted | shares_picture | was_replaced)

    def tally(self) -> dict[str, int]:
        return self.aggregate(
            paintings=models.Count("pk"),
            trained_on=models.Count("pk", filter=models.Q(held_out=False)),
            perhaps_trained_on=models.Count("pk", filter=models.Q(held_out=None)),
        )


class SampledPainting(models.Model):
    """A copy, which later edits leave alone. An imported one may be of no painting in this collection."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="paintings")
    painting = models.ForeignKey(Painting, models.SET_NULL, null=True, related_name="+")
    image = models.ForeignKey(Image, models.PROTECT, null=True, related_name="+")
    key = models.TextField()  # names it in files
    real_title = models.TextField(blank=True)
    group = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    held_out = models.BooleanField(null=True)  # from every version of the study; None where that is unknown

    objects = SampledPaintingQuerySet.as_manager()

    def __str__(self) -> str:
        return self.real_title or self.key

    @property
    def url(self) -> str:
        return self.painting.get_absolute_url() if self.painting and not self.painting.withdrawn else ""


class Item(models.Model):
    """One title for one painting. Where several sources gave it, it is rated once and counts for each."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="items")
    sampled = models.ForeignKey(SampledPainting, models.CASCADE, related_name="items")
    title = models.TextField()  # as raters see it
    sources = models.JSONField()
    scores = models.JSONField(default=dict)  # by metric

    def __str__(self) -> str:
        return self.title

    @property
    def source_names(self) -> list[str]:
        return list(map(source_name, self.sources))


class Link(models.Model):
    """Open to anyone who has it or, with an invitee, for one rater on any device."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="links")
    token = models.CharField(max_length=32, unique=True, default=new_secret)
    panel = models.CharField(_("panel"), max_length=10, choices=Panel)
    invitee = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)
    account = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, related_name="study_links")
    shows_restricted = models.BooleanField(default=False)
    cap = models.PositiveIntegerField(_("most raters"), null=True, blank=True, validators=between(1, 10**6))
    completion_code = models.CharField(_("completion code"), max_length=40, blank=True)
    revoked = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "account"], name="one_link_per_account"),
            models.CheckConstraint(
                condition=~models.Q(invitee="", shows_restricted=True), name="open_links_show_nothing_restricted"
            ),
        ]

    def __str__(self) -> str:
        return self.invitee or self.get_panel_display()

    def get_absolute_url(self) -> str:
        return reverse("studies:rate", args=[self.token])

    @property
    def is_personal(self) -> bool:
        return bool(self.invitee)


class Rater(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="raters")
    link = models.ForeignKey(Link, models.CASCADE, null=True, related_name="raters")  # none for imported ratings
    panel = models.CharField(max_length=10, choices=Panel)
    pseudonym = models.CharField(max_length=20)
    outside_id = models.CharField(max_length=MAX_LABEL_LENGTH, blank=True)  # a crowd worker's, or a file's
    key = models.CharField(max_length=32, unique=True, default=new_secret)  # their browser holds it
    hand = models.JSONField(default=list)  # their items' ids, in their own order
    joined_at = models.DateTimeField(default=timezone.now)  # and consented
    excluded = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "pseudonym"], name="one_rater_per_pseudonym")]

    def __str__(self) -> str:
        return self.pseudonym

    @property
    def name(self) -> str:
        """What the pseudonym hides, if anything."""
        name = self.outside_id or (self.link.invitee if self.link else "")
        return "" if name == self.pseudonym else name

    @property
    def exclusion_reason(self) -> str:
        return [*self.exclusions.all()][-1].reason if self.excluded else ""

    @property
    def seat(self) -> str:
        """In their URLs, so that two raters who share a browser share no cached picture and no unsent answer."""
        return self._derived("seat")

    @property
    def own_code(self) -> str:
        """By which an admin finds a nameless rater who asks to withdraw."""
        return self._derived("code").upper()

    @property
    def completion_code(self) -> str:
        return (self.link.completion_code or self.own_code) if self.link else ""

    def _derived(self, purpose: str) -> str:
        return hashlib.sha256(f"{purpose} {self.key}".encode()).hexdigest()[:10]


class Rating(models.Model):
    rater = models.ForeignKey(Rater, models.CASCADE, related_name="ratings", db_index=False)
    item = models.ForeignKey(Item, models.CASCADE, related_name="ratings")
    score = models.PositiveSmallIntegerField(null=True)  # none for "cannot judge"
    comment = models.TextField(blank=True)
    seconds = models.FloatField(null=True)  # until the first answer
    revision = models.PositiveBigIntegerField(default=0)  # rises with each change, so a late retry undoes none

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rater", "item"], name="one_rating_per_rater_and_item"),
            models.CheckConstraint(condition=models.Q(score__range=(1, 5)), name="score_on_the_scale"),
        ]

    def __str__(self) -> str:
        return f"Rating {self.pk}"


class Exclusion(models.Model):
    """A choice to leave a rater out of the statistics, or to count them again."""

    rater = models.ForeignKey(Rater, models.CASCADE, related_name="exclusions")
    excluded = models.BooleanField()
    reason = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    by = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    made_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.reason
