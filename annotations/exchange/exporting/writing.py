"""Writes an export to a path, for the command and the worker alike."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from django.conf import settings
from django.utils.encoding import iri_to_uri
from django.utils.translation import gettext as _

from annotations.collection.images import original_name
from annotations.core.errors import Refusal
from annotations.core.garbage import rarely_collected
from annotations.exchange.exporting import iiif
from annotations.exchange.exporting.bundles import Bundle, folder_bundle, zip_bundle
from annotations.exchange.exporting.options import ExportOptions
from annotations.exchange.exporting.reading import batches_of
from annotations.exchange.exporting.rows import RowMaker
from annotations.exchange.formats.grids import table_format
from annotations.exchange.formats.pages import Row
from ml.files import written_then_renamed
from ml.progress import Progress, no_progress

TRIAL_URL = "http://localhost:8000"  # where `python -m http.server` serves a folder


@dataclass
class Written:
    count: int = 0
    notes: list[str] = field(default_factory=list)


def default_base_url() -> str:
    """The site itself is at the root of its address."""
    return f"{settings.BASE_URL}/iiif" if settings.BASE_URL else ""


@rarely_collected()
def write_export(options: ExportOptions, path: Path, progress: Progress = no_progress) -> Written:
    """A table with its pictures is a ZIP file. IIIF is a folder, unless `path` ends in .zip."""
    options.check()
    is_zip = path.suffix.lower() == ".zip"
    if options.format == "iiif":
        with zip_bundle(path) if is_zip else folder_bundle(path, iiif.TOP_LEVEL) as bundle:
            return _write_iiif(options, bundle, progress)
    if path.is_dir():
        raise Refusal(_("%(path)s is a folder. Name a file.") % {"path": path})
    if not options.with_pictures:
        with written_then_renamed(path) as file:
            return _write_table(options, file, None, progress)
    if not is_zip:
        raise Refusal(_("A table with its pictures is a ZIP file, so its name must end in .zip."))
    with zip_bundle(path) as bundle, bundle.alongside(f"catalogue.{options.format}") as table:
        return _write_table(options, table, bundle, progress)


def _write_iiif(options: ExportOptions, bundle: Bundle, progress: Progress) -> Written:
    base_url = iri_to_uri((options.base_url or default_base_url() or TRIAL_URL).rstrip("/"))
    works = batches_of(options.paintings().present(), progress, images=True)
    count, notes = iiif.write_collection(bundle, works, base_url)
    return Written(count, [*notes, _("Its links work once it is published at %(url)s/.") % {"url": base_url}])


def _write_table(options: ExportOptions, file: IO[bytes], pictures: Bundle | None, progress: Progress) -> Written:
    paintings, written = options.paintings(), Written()
    maker = RowMaker(options, paintings)
    lost = restricted = 0

    def rows() -> Iterator[Row]:
        nonlocal lost, restricted
        for works in batches_of(paintings, progress, images=maker.needs_images):
            for work, row in maker.rows(works):
                if pictures and work["image"] and not work["deleted"]:
                    lost += not pictures.copy_stored(original_name(work["image"]), row["file"])
                    restricted += work["restricted"]
                written.count += 1
                yield row

    table_format(f".{options.format}").write(file, maker.headings, rows())
    if lost:
        written.notes.append(_("Without their pictures, which storage has lost: %(count)s.") % {"count": f"{lost:,}"})
    if restricted:
        note = _("Do not pass it on as it is. With pictures that are restricted to staff: %(count)s.")
        written.notes.append(note % {"count": f"{restricted:,}"})
    return written
