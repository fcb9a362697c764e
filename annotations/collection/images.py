"""Originals, renditions and zoom tiles in storage, named by the original's hash."""

import hashlib
import shutil
import tempfile
from functools import partial
from pathlib import Path

import PIL.Image
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from annotations.collection.models import Image
from annotations.core.storage import stored_bytes
from ml.images import for_embedding, opened_file, read_picture, write_tiles


def original_name(image: Image) -> str:
    return f"originals/{image.sha256[:2]}/{image.sha256}.{image.format}"


def rendition_name(sha256: str, rendition: str) -> str:
    return f"renditions/{sha256[:2]}/{sha256}-{rendition}.jpg"


def tile_name(sha256: str, tile: str) -> str:
    return f"tiles/{sha256[:2]}/{sha256}/{tile}"


def file_hash(path: Path) -> str:
    with opened_file(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def prepare_image(path: Path, sha256: str, *, store: bool = True) -> Image:
    """Decodes and stores a file, and returns its unsaved row. Uses no database, so threads may share the work."""
    picture = read_picture(path)
    image = Image(sha256=sha256, format=picture.format, width=picture.width, height=picture.height)
    if store:
        with opened_file(path) as file:
            default_storage.save(original_name(image), File(file))
        default_storage.save(rendition_name(sha256, "display"), ContentFile(picture.display))
        default_storage.save(rendition_name(sha256, "thumbnail"), ContentFile(picture.thumbnail))
    return image


def is_stored(image: Image) -> bool:
    renditions = (rendition_name(image.sha256, rendition) for rendition in ("display", "thumbnail"))
    return all(map(default_storage.exists, (original_name(image), *renditions)))


def saved_images(images: list[Image]) -> dict[str, Image]:
    """By hash. Another import may have saved the same file meanwhile."""
    Image.objects.bulk_create([image for image in images if image.pk is None], ignore_conflicts=True)
    return Image.objects.in_bulk([image.sha256 for image in images], field_name="sha256")


def display_bytes(image: Image) -> bytes:
    return stored_bytes(rendition_name(image.sha256, "display"))


def stored_for_embedding(image: Image) -> PIL.Image.Image:
    original, display = partial(stored_bytes, original_name(image)), partial(display_bytes, image)
    return for_embedding(image.width, image.height, original=original, display=display)


def has_tiles(image: Image) -> bool:
    return default_storage.exists(tile_name(image.sha256, "finished"))


def ensure_tiles(image: Image) -> None:
    """Cut on the first zoom, as most pictures never get one. Two workers at once write the same files."""
    if has_tiles(image):
        return
    with tempfile.TemporaryDirectory() as scratch:
        original = Path(scratch, "original")
        with default_storage.open(original_name(image)) as stored, original.open("wb") as copy:
            shutil.copyfileobj(stored, copy)
        tiles = write_tiles(original, Path(scratch))
        for tile in tiles.glob("*/*.jpg"):
            name = tile_name(image.sha256, tile.relative_to(tiles).as_posix())
            default_storage.save(name, ContentFile(tile.read_bytes()))
    default_storage.save(tile_name(image.sha256, "finished"), ContentFile(b""))
