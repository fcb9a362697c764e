from functools import cache

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotations.collection.census import census
from annotations.collection.prepared import prepared
from annotations.collection.provenance import Origin, Provenance
from ml.engines import Subject

MAX_NAME_LENGTH = 500  # ids, artists and tags: short enough for any database's index
MAX_TITLE_LENGTH = 2_000
MAX_TEXT_LENGTH = 32_000  # fits a spreadsheet's cell


class Image(models.Model):
    """An original file and its renditions, stored once however many paintings show it."""

    sha256 = models.CharField(max_length=64, unique=True)
    format = models.CharField(max_length=4)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"{self.format.upper()}, {self.width} × {self.height}"

    # Not by `reverse`, which is slow for the hundred addresses of a gallery page.
    @property
    def thumbnail_url(self) -> str:
        return f"/images/{self.sha256}/thumbnail.jpg"

    @property
    def display_url(self) -> str:
        return f"/images/{self.sha256}/display.jpg"


class Artist(models.Model):
    name = models.CharField(_("name"), max_length=MAX_NAME_LENGTH, unique=True)
    folded_name = models.CharField(max_length=MAX_NAME_LENGTH, db_index=True)
    # A merged spelling stays, so that the next import of it finds the right artist.
    merged_into = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="spellings", verbose_name=_("merged into")
    )

    def __str__(self) -> str:
        return self.name


class TagQuerySet(models.QuerySet["Tag"]):
    def in_use(self) -> "TagQuerySet":
        """The collection's own vocabulary. Other rows exist only for history and rejections to point at."""
        has_paintings = models.Exists(PaintingTag.objects.filter(tag=models.OuterRef("pk")))
        return self.filter(models.Q(listed=True) | has_paintings, merged_into=None)


class Tag(models.Model):
    label = models.CharField(_("label"), max_length=MAX_NAME_LENGTH)
    synonyms = models.JSONField(_("synonyms"), default=list)
    uri = models.URLField(_("vocabulary URI"), max_length=MAX_NAME_LENGTH, blank=True)
    other_uris = models.JSONField(_("other URIs"), default=list)  # those of the tags that were merged into it
    listed = models.BooleanField(_("kept in the vocabulary"), default=False)  # even while no painting has it
    # Always a tag that is not merged itself. Decisions keep pointing at the tag that they were about.
    merged_into = models.ForeignKey(
        "self", models.PROTECT, null=True, related_name="merged_tags", verbose_name=_("merged into")
    )
    version = models.PositiveIntegerField(default=1)

    objects = TagQuerySet.as_manager()

    def __str__(self) -> str:
        return self.label

    @property
    def subject(self) -> Subject:
        return Subject(self.label, tuple(self.synonyms))

    @property
    def uris(self) -> list[str]:
        return list(filter(None, [self.uri, *self.other_uris]))


class TagName(models.Model):
    """Every label and synonym, so that a word leads to one tag only."""

    key = models.CharField(max_length=MAX_NAME_LENGTH, primary_key=True)
    tag = models.ForeignKey(Tag, models.CASCADE, related_name="names")

    def __str__(self) -> str:
        return self.key


class Split(models.TextChoices):
    TRAIN = "train"
    VAL = "val"
    TEST = "test"


class PaintingQuerySet(models.QuerySet["Painting"]):
    def present(self) -> "PaintingQuerySet":
        return self.filter(deleted=False)

    def count(self) -> int:
        """From the census, if these are simply all that are present."""
        query = self.query
        is_plain = not (query.is_sliced or query.distinct or query.combinator or query.annotations)
        if is_plain and len(query.alias_map) == 1 and query.where == _only_present():
            return census().present
        return super().count()

    def restorable(self) -> "PaintingQuerySet":
        return self.filter(deleted=True, withdrawn=False)

    def for_cards(self) -> "PaintingQuerySet":
        shown = ("titles", "date", "museum_id", "accession_number", "file_name", "restricted", "reviewed")
        return self.select_related("image", "artist").only(*shown, "image", "artist")


@cache
def _only_present() -> object:
    return Painting.objects.present().query.where


def changed_here(key: str) -> models.Q:
    """Paintings whose id, accession number or picture is not the imported one. An index holds just those."""
    return ~models.Q((f"imported_{key}", models.F(key)))


class Painting(models.Model):
    """Changed only through `history`, which keeps the record, the search index and `version` in step."""

    museum_id = models.CharField(_("id"), max_length=MAX_NAME_LENGTH, blank=True)
    accession_number = models.CharField(_("accession number"), max_length=MAX_NAME_LENGTH, blank=True)
    image = models.ForeignKey(Image, models.PROTECT, null=True, related_name="paintings", verbose_name=_("picture"))
    artist = models.ForeignKey(Artist, models.PROTECT, null=True, related_name="paintings", verbose_name=_("artist"))
    restricted = models.BooleanField(_("picture restricted to staff"), default=False)
    reviewed = models.BooleanField(_("reviewed"), default=False)
    deleted = models.BooleanField(_("deleted"), default=False)
    withdrawn = models.BooleanField(default=False)  # deleted for good, as the import that added it was undone
    version = models.PositiveIntegerField(default=1)
    updated_at = models.DateTimeField(default=timezone.now)
    split = models.CharField(_("split"), max_length=5, choices=Split, blank=True)

    titles = models.JSONField(_("titles"), default=list)  # of `Title`, the primary one first
    date = models.CharField(_("date"), max_length=MAX_NAME_LENGTH, blank=True)
    style = models.CharField(_("style"), max_length=MAX_NAME_LENGTH, blank=True)
    file_name = models.CharField(_("file"), max_length=MAX_NAME_LENGTH, blank=True)
    medium = models.TextField(_("medium"), max_length=MAX_TEXT_LENGTH, blank=True)
    dimensions = models.TextField(_("dimensions"), max_length=MAX_TEXT_LENGTH, blank=True)
    credit_line = models.TextField(_("credit line"), max_length=MAX_TEXT_LENGTH, blank=True)
    rights = models.TextField(_("rights"), max_length=MAX_TEXT_LENGTH, blank=True)
    description = models.TextField(_("description"), max_length=MAX_TEXT_LENGTH, blank=True)
    tags = models.ManyToManyField(Tag, through="PaintingTag", related_name="paintings", verbose_name=_("tags"))
    other_columns = models.JSONField(_("other columns"), default=dict)

    # What the museum's files last said, which tells their changes from a cataloger's at the next import.
    imported = models.JSONField(default=dict)
    imported_museum_id = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    imported_accession_number = models.CharField(max_length=MAX_NAME_LENGTH, blank=True)
    imported_image = models.ForeignKey(Image, models.PROTECT, null=True, related_name="+", db_index=False)

    objects = PaintingQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["museum_id"], condition=~models.Q(museum_id=""), name="one_painting_per_id")
        ]
        indexes = [
            models.Index(fields=["id"], condition=models.Q(deleted=False), name="painting_present"),
            models.Index(fields=["id"], condition=models.Q(deleted=False, reviewed=False), name="painting_to_review"),
            models.Index(
                fields=["image"],
                condition=models.Q(deleted=False, image__isnull=False, reviewed=False),
                name="picture_to_review",
            ),
            models.Index(fields=["id"], condition=models.Q(deleted=True, withdrawn=False), name="painting_deleted"),
            models.Index(fields=["image"], condition=models.Q(restricted=True), name="painting_restricted"),
            # With `db_index`, PostgreSQL would keep a second one of each, for LIKE.
            models.Index(fields=["museum_id"], name="painting_id"),
            models.Index(fields=["accession_number"], name="painting_number"),
            models.Index(fields=["style"], name="painting_style"),
            models.Index(fields=["file_name"], name="painting_file"),
            models.Index(fields=["imported_museum_id"], condition=changed_here("museum_id"), name="former_id"),
            models.Index(
                fields=["imported_accession_number"], condition=changed_here("accession_number"), name="former_number"
            ),
            models.Index(fields=["imported_image"], condition=changed_here("image_id"), name="former_image"),
        ]

    def __str__(self) -> str:
        name = self.title or self.accession_number or self.museum_id or self.file_name
        return name or self.imported.get("museum_id") or self.imported.get("file_name", "")

    def get_absolute_url(self) -> str:
        return f"/paintings/{self.pk}/"

    @property
    def title(self) -> str:
        return self.titles[0]["text"] if self.titles else ""

    def sorted_tag_links(self) -> list["PaintingTag"]:
        return _sorted_tag_links(self.pk)


class PaintingTag(models.Model):
    painting = models.ForeignKey(Painting, models.CASCADE, related_name="tag_links", db_index=False)
    tag = models.ForeignKey(Tag, models.PROTECT, related_name="links")
    origin = models.CharField(max_length=10, choices=Origin)
    person = models.CharField(max_length=150, blank=True)
    model_version = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["painting", "tag"], name="tag_once_per_painting")]

    def __str__(self) -> str:
        return str(self.tag)

    @property
    def provenance(self) -> Provenance:
        return {"origin": self.origin, "person": self.person, "model_version": self.model_version}


@prepared
def _sorted_tag_links(painting: int) -> models.QuerySet[PaintingTag]:
    return PaintingTag.objects.filter(painting=painting).select_related("tag").order_by("tag__label")


class SearchEntry(models.Model):
    """A painting's words, folded. Made from the other tables, and indexed by the database: see `word_index`.

    SQLite drops that index's triggers with the table, so a migration that remakes the table must make them again.
    """

    painting = models.OneToOneField(Painting, models.CASCADE, primary_key=True, related_name="search")
    sort_title = models.CharField(max_length=100)
    headline = models.TextField()  # titles and ids, whose matches come first
    text = models.TextField()
    tags = models.TextField(default="")  # apart from `text`, since one rename or merge changes thousands

    class Meta:
        indexes = [models.Index(fields=["sort_title"], name="search_by_title")]

    def __str__(self) -> str:
        return self.headline


class Action(models.TextChoices):
    IMPORT = "import", _("Imported")
    EDIT = "edit", _("Edited")
    REPLACE_IMAGE = "replace_image", _("Replaced the picture")
    DELETE = "delete", _("Deleted")
    RESTORE = "restore", _("Brought back")
    REVIEW = "review", _("Reviewed")
    REVIEW_TAG = "review_tag", _("Reviewed by tag")
    EDIT_TAG = "edit_tag", _("Edited a tag")
    ADD_TAG = "add_tag", _("Added a tag")
    REMOVE_TAG = "remove_tag", _("Removed a tag")
    LOAD_VOCABULARY = "load_vocabulary", _("Loaded a vocabulary")
    MERGE_TAGS = "merge_tags", _("Merged tags")
    MERGE_ARTISTS = "merge_artists", _("Merged artists")
    UNDO = "undo", _("Undid a change")


class Change(models.Model):
    """One thing that someone did, to any number of records."""

    action = models.CharField(max_length=20, choices=Action)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, null=True)  # none from the command line
    note = models.TextField(blank=True)
    made_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.get_action_display()}: {self.note}" if self.note else self.get_action_display()


class RevisionQuerySet(models.QuerySet["Revision"]):
    def undoable(self) -> "RevisionQuerySet":
        return self.filter(undone=False).exclude(change__action=Action.UNDO)

    def for_history(self) -> "RevisionQuerySet":
        can_be_undone = models.Exists(Revision.objects.undoable().filter(pk=models.OuterRef("pk")))
        return self.select_related("change__user").annotate(can_be_undone=can_be_undone)


class Revision(models.Model):
    """What a change did to one painting, artist or tag: the fields that differ, before and after.

    A painting's `tags` map each tag's key to its `Provenance`, or to None where the painting lacks it. Its
    `imported` likewise holds only the keys that differ.
    """

    change = models.ForeignKey(Change, models.CASCADE, related_name="revisions")
    painting = models.ForeignKey(Painting, models.CASCADE, null=True, related_name="revisions")
    artist = models.ForeignKey(Artist, models.CASCADE, null=True, related_name="revisions", db_index=False)
    tag = models.ForeignKey(Tag, models.CASCADE, null=True, related_name="revisions", db_index=False)
    is_addition = models.BooleanField(default=False)  # the painting entered the collection here
    before = models.JSONField(default=dict)
    after = models.JSONField(default=dict)
    # What a merge replaced of this tag's links: pairs of a `Provenance` and the paintings that had it so.
    former_links = models.JSONField(null=True)
    undone = models.BooleanField(default=False)

    objects = RevisionQuerySet.as_manager()

    class Meta:
        indexes = [  # without the revisions of paintings, which are nearly all
            models.Index(fields=["artist"], condition=models.Q(artist__isnull=False), name="revision_of_artist"),
            models.Index(fields=["tag"], condition=models.Q(tag__isnull=False), name="revision_of_tag"),
        ]

    def __str__(self) -> str:
        return f"Revision {self.pk}"

    @property
    def record(self) -> Painting | Artist | Tag:
        record = self.painting or self.artist or self.tag
        assert record is not None
        return record
