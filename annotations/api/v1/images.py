from pathlib import Path

from django.http import HttpResponseBase
from django.utils.translation import gettext as _

from annotations.api.access import TokenRequest
from annotations.api.inputs import Text, Upload, Values, Whole
from annotations.api.operations import operation
from annotations.api.v1.imports import ReportSerializer, imported
from annotations.api.v1.paintings import PaintingSerializer, painting_by_id
from annotations.collection import services, views
from annotations.core.errors import Refusal
from annotations.core.text import one_line
from annotations.exchange.imports import change_for_upload
from annotations.exchange.records import Source
from annotations.exchange.sources import uploaded_record
from annotations.review.forms.painting import ImageForm
from annotations.review.views.painting import painting_or_404
from ml.images import UnreadableImage


class Picture(Upload):
    form_fields = ImageForm.base_fields
    needs = ["picture"]


class NewPicture(Picture):
    folder = Text(default="", help_text="Where it lay. It tells apart records that name files of the same name.")
    change = Whole(required=False, help_text="That of your last upload, so that all can be undone as one.")


@operation(body=NewPicture, gives=ReportSerializer)
def upload_picture(request: TokenRequest, body: Values) -> Values:
    """Upload a picture.

    It goes to the record that names its file, or else becomes a new painting.
    """
    record = uploaded_record(body["picture"], body["folder"])
    change = change_for_upload(by=request.user, name=record.place, earlier_id=body.get("change"))
    return imported(Source(record.place, [record]), change)


@operation(body=Picture, gives=PaintingSerializer)
def replace_picture(request: TokenRequest, pk: int, body: Values) -> Values:
    """Give a painting a picture, or another one."""
    painting, file = painting_or_404(pk), body["picture"]
    try:
        path = Path(file.temporary_file_path())
        services.replace_image(by=request.user, painting_id=painting.pk, path=path, file_name=one_line(file.name))
    except UnreadableImage as reason:
        raise Refusal(_("%(file)s was not used: %(reason)s.") % {"file": file.name, "reason": reason}) from None
    return painting_by_id(pk)


@operation(gives="image/jpeg")
def get_thumbnail(request: TokenRequest, sha256: str) -> HttpResponseBase:
    """Get a picture's thumbnail."""
    return views.rendition(request, sha256, "thumbnail")


@operation(gives="image/jpeg")
def get_display_picture(request: TokenRequest, sha256: str) -> HttpResponseBase:
    """Get a picture at the size of a screen, upright and in sRGB."""
    return views.rendition(request, sha256, "display")


@operation(gives="*/*")
def get_original(request: TokenRequest, sha256: str) -> HttpResponseBase:
    """Get a picture's file as it was imported."""
    return views.original(request, sha256)
