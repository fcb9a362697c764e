"""A path given by the user, as records."""

import mimetypes
import os
from pathlib import Path

from django.utils.translation import gettext as _

from annotations.collection.models import MAX_NAME_LENGTH
from annotations.core.errors import Refusal
from annotations.core.text import one_line
from annotations.exchange.formats.grids import SHEET_SUFFIXES
from annotations.exchange.records import Record, Source
from annotations.exchange.sheets import read_sheet
from ml.images import SUFFIXES

_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "@eadir"}


def read_source(path: Path) -> Source:
    if not path.exists():
        raise Refusal(_("There is no file or folder at %(path)s.") % {"path": path})
    if path.is_dir():
        source = _read_folder(path)
    elif path.suffix.lower() in SHEET_SUFFIXES:
        source = read_sheet(path)
    elif _looks_like_picture(path):
        source = Source(one_line(path.name), [picture_record(path, path.name)])
        source.records[0].file_as_written = str(path)
    else:
        raise Refusal(_("%(path)s is not a folder, a picture or a CSV file.") % {"path": path})
    if not source.records:
        raise Refusal(" ".join([_("There are no paintings in %(path)s.") % {"path": path}, *source.notes]))
    return source


def picture_record(path: Path, name: str) -> Record:
    file_name = one_line(name)[-MAX_NAME_LENGTH:]
    return Record(file_name, {"file_name": file_name}, path, file_as_written=name)


def _read_folder(folder: Path) -> Source:
    source = Source(one_line(folder.resolve().name), [])

    def note_unreadable(error: OSError) -> None:
        source.notes.append(f"{error.filename}: {error.strerror}")

    for parent, folders, files in os.walk(folder, onerror=note_unreadable):
        folders[:] = sorted(filter(_is_visible, folders))
        for name in folders:
            if Path(parent, name).is_symlink():
                source.notes.append(_("%(name)s is a link to a folder, and was not followed.") % {"name": name})
        for path in (Path(parent, name) for name in sorted(filter(_is_visible, files))):
            name = path.relative_to(folder).as_posix()
            if _looks_like_picture(path):
                source.records.append(picture_record(path, name))
            elif path.suffix.lower() == ".csv":
                source.notes.append(_("%(name)s was not read. To use its records, import it by name.") % {"name": name})
            else:
                source.notes.append(_("%(name)s is not a picture, and was left out.") % {"name": name})
    return source


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name.lower() not in _SYSTEM_FILES


def _looks_like_picture(path: Path) -> bool:
    """Formats that cannot be read count too, so that each is refused by name."""
    media_type = mimetypes.types_map.get(path.suffix.lower(), "")
    return path.suffix.lower() in SUFFIXES or media_type.startswith("image/")
