"""Reads the pictures of many records at once."""

import os
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from annotations.collection.images import file_hash, is_stored, prepare_image
from annotations.collection.models import Image
from ml.images import UnreadableImage

T = TypeVar("T")

MAX_THREADS = 4  # each may hold a whole scan


def each_picture(paths: Iterable[Path], read: Callable[[Path], T]) -> dict[Path, T | UnreadableImage]:
    def attempt(path: Path) -> T | UnreadableImage:
        try:
            return read(path)
        except UnreadableImage as reason:
            return UnreadableImage(str(reason))  # without its traceback, which keeps the file open

    distinct = list(dict.fromkeys(paths))
    with ThreadPoolExecutor(min(MAX_THREADS, os.cpu_count() or 1)) as pool:
        return dict(zip(distinct, pool.map(attempt, distinct), strict=True))


def prepared_images(paths: Iterable[Path], *, store: bool) -> dict[Path, Image | UnreadableImage]:
    """A file that the collection has already is not decoded again, unless storage has lost it."""
    hashes = each_picture(paths, file_hash)
    readable = {path: sha256 for path, sha256 in hashes.items() if isinstance(sha256, str)}
    known = {image.sha256: image for image in Image.objects.filter(sha256__in=readable.values()) if is_stored(image)}
    images = each_picture(
        readable, lambda path: known.get(readable[path]) or prepare_image(path, readable[path], store=store)
    )
    return {path: reason for path, reason in hashes.items() if isinstance(reason, UnreadableImage)} | images
