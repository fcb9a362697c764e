from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.collection.images import ensure_tiles
from annotations.collection.models import Image
from annotations.core.errors import Refusal
from annotations.jobs.kinds import job_kind
from ml.images import UnreadableImage
from ml.progress import Progress


@job_kind("tiles", gettext_lazy("Preparing a picture for zooming"))
def cut_tiles(progress: Progress, sha256: str) -> None:
    """A large scan takes seconds, and more memory than the web process has to spare."""
    try:
        ensure_tiles(Image.objects.get(sha256=sha256))
    except UnreadableImage as reason:
        raise Refusal(_("The stored original cannot be read: %(reason)s.") % {"reason": reason}) from None
