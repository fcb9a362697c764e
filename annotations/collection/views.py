"""Pictures. Like every page they need a login, so no web server may serve their folder."""

from pathlib import PureWindowsPath
from typing import Any

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.cache import patch_cache_control

from annotations.collection import images
from annotations.collection.models import Image
from annotations.collection.tasks import cut_tiles
from annotations.jobs.models import Priority
from annotations.jobs.services import ask_worker
from ml.images import TILE_OVERLAP, TILE_SIZE

ONE_DAY = 24 * 60 * 60


def rendition(request: HttpRequest, sha256: str, name: str) -> FileResponse:
    return _stored(images.rendition_name(sha256, name))


def original(request: HttpRequest, sha256: str) -> FileResponse:
    image = get_object_or_404(Image, sha256=sha256)
    file_name = image.paintings.values_list("file_name", flat=True).first() or sha256
    stem = PureWindowsPath(file_name).stem  # which understands both kinds of slash
    return _stored(images.original_name(image), as_attachment=True, filename=f"{stem}.{image.format}")


def zoom(request: HttpRequest, sha256: str) -> JsonResponse:
    """The picture's description in the Deep Zoom format, or a 202 until a worker has cut its tiles."""
    image = get_object_or_404(Image, sha256=sha256)
    if not images.has_tiles(image):
        if not default_storage.exists(images.original_name(image)):
            raise Http404
        trouble = ask_worker(cut_tiles, priority=Priority.SOON, sha256=sha256)  # so as not to hold up an upload
        return JsonResponse({"trouble": trouble}, status=202)
    description = {
        "xmlns": "http://schemas.microsoft.com/deepzoom/2008",
        "Url": request.path,
        "Format": "jpg",
        "TileSize": TILE_SIZE,
        "Overlap": TILE_OVERLAP,
        "Size": {"Width": image.width, "Height": image.height},
    }
    return JsonResponse({"Image": description})


def tile(request: HttpRequest, sha256: str, name: str) -> FileResponse:
    return _stored(images.tile_name(sha256, name))


def _stored(name: str, **options: Any) -> FileResponse:
    try:
        response = FileResponse(default_storage.open(name), **options)
    except FileNotFoundError:
        raise Http404 from None
    patch_cache_control(response, private=True, max_age=ONE_DAY, immutable=True)
    return response
