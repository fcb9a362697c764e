"""A path given by the user, as records."""

import mimetypes
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath

from django.core.files.uploadedfile import TemporaryUploadedFile
from django.utils.translation import gettext as _

from annotations.collection.models import MAX_NAME_LENGTH
from annotations.core.errors import Refusal
from annotations.core.garbage import rarely_collected
from annotations.core.text import one_line
from annotations.exchange.archives import unpack
from annotations.exchange.file_names import details_from
from annotations.exchange.formats.grids import SHEET_SUFFIXES
from annotations.exchange.mapping import Mapper
from annotations.exchange.records import Record, Source
from annotations.exchange.scratch import scratch_folder
from annotations.exchange.sheets import read_sheet
from ml.images import SUFFIXES
from ml.progress import Progress, no_progress

OTHER_SPREADSHEETS = frozenset({".xls", ".xlsb", ".ods", ".numbers"})
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx", "@eadir"}


def read_source(path: Path, *, mapper: Mapper | None = None) -> Source:
    """A picture, a folder or a sheet, whose files stay where they are."""
    if _existing(path).is_dir():
        source = _Folder(path).as_source(path.resolve().name)
    elif is_sheet(path):
        source = read_sheet(path, mapper=mapper)
    elif _looks_like_picture(path):
        source = Source(one_line(path.name), [picture_record(path, path.name, within=path.resolve().parent.name)])
        source.records[0].file_as_written = str(path)
    else:
        raise Refusal(unsupported(path))
    return _unless_empty(source)


@contextmanager
def opened_source(
    path: Path,
    *,
    pictures: Path | None = None,
    mapper: Mapper,
    confined: bool = False,
    progress: Progress = no_progress,
) -> Iterator[Source]:
    """As `read_source`, or a ZIP file, or a sheet whose `pictures` are in a folder or ZIP file of their own.

    A sheet that is `confined`, or in a ZIP file, reaches no file but those that came with it.
    """
    with rarely_collected(), ExitStack() as stack:

        def contents(container: Path) -> _Folder:
            if _existing(container).is_dir():
                return _Folder(container)
            unpack(container, folder := stack.enter_context(scratch_folder()), progress)
            return _Folder(folder)

        if is_sheet(_existing(path)) and (pictures or confined):
            files = contents(pictures).pictures if pictures else {}
            yield _unless_empty(read_sheet(path, mapper=mapper, pictures=files))
        elif pictures:
            raise Refusal(_("Only a sheet can have its pictures apart, and %(path)s is none.") % {"path": path.name})
        elif is_archive(path):
            yield _unless_empty(contents(path).with_its_sheet(path.name, mapper))
        else:
            yield read_source(path, mapper=mapper)


def picture_record(path: Path, name: str, *, within: str = "") -> Record:
    """`within` is the folder that `name` is relative to."""
    file_name = one_line(name)[-MAX_NAME_LENGTH:]
    values = {"file_name": file_name} | details_from(PurePosixPath(within, file_name))
    return Record(file_name, values, path, file_as_written=name, is_picture=True)


def uploaded_record(file: TemporaryUploadedFile, folder: str) -> Record:
    name, folder = file.name or "", one_line(folder)
    record = picture_record(Path(file.temporary_file_path()), name, within=folder)
    record.file_as_written = str(PurePosixPath(folder, name))  # tells which of two rows with this file name is meant
    if Path(name).suffix.lower() in OTHER_SPREADSHEETS:
        record.problem = unsupported(Path(name))
    return record


def is_sheet(path: Path) -> bool:
    return path.suffix.lower() in SHEET_SUFFIXES and not path.is_dir()


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and not path.is_dir()


def unsupported(path: Path) -> str:
    if path.suffix.lower() in OTHER_SPREADSHEETS:
        return _("%(path)s cannot be read. Save it as .xlsx or as “CSV UTF-8”.") % {"path": path}
    if is_archive(path):
        return _("%(path)s must be unpacked first.") % {"path": path}
    message = _("%(path)s is not a folder, a picture, a ZIP file or a sheet (CSV, TSV, XLSX, JSON Lines).")
    return message % {"path": path}


class _Folder:
    """Its files, by their paths within it."""

    def __init__(self, folder: Path) -> None:
        self._name = folder.resolve().name
        self._notes: list[str] = []
        self.pictures: dict[str, Path] = {}
        self._others: dict[str, Path] = {}
        for parent, folders, files in os.walk(folder, onerror=self._note_unreadable):
            folders[:] = sorted(filter(_is_visible, folders))
            for name in folders:
                if Path(parent, name).is_symlink():
                    self._notes.append(_("%(name)s is a link to a folder, and was not followed.") % {"name": name})
            for path in (Path(parent, name) for name in sorted(filter(_is_visible, files))):
                kind = self.pictures if _looks_like_picture(path) else self._others
                kind[path.relative_to(folder).as_posix()] = path

    def _note_unreadable(self, error: OSError) -> None:
        self._notes.append(f"{error.filename}: {error.strerror}")

    def as_source(self, name: str) -> Source:
        records = [picture_record(path, relative, within=self._name) for relative, path in self.pictures.items()]
        return Source(one_line(name), records, self._notes + self._left_out())

    def with_its_sheet(self, name: str, mapper: Mapper) -> Source:
        sheets = [relative for relative, path in self._others.items() if is_catalogue(path)]
        if not sheets:
            return self.as_source(name)
        if len(sheets) > 1:
            message = _("%(file)s holds several sheets: %(sheets)s. Keep one, or give one beside the ZIP file.")
            raise Refusal(message % {"file": name, "sheets": ", ".join(sheets[:5])})
        beside_it = sheets[0].removesuffix(PurePosixPath(sheets[0]).name)
        pictures = {relative.removeprefix(beside_it): path for relative, path in self.pictures.items()}
        source = read_sheet(self._others.pop(sheets[0]), mapper=mapper, pictures=pictures)
        source.name = one_line(name)
        source.notes += self._left_out()
        return source

    def _left_out(self) -> list[str]:
        sheet = _("%(name)s was not read. To use its records, import it by name.")
        other = _("%(name)s is not a picture, and was left out.")
        return [(sheet if is_catalogue(path) else other) % {"name": name} for name, path in self._others.items()]


def _existing(path: Path) -> Path:
    if not path.exists():
        raise Refusal(_("There is no file or folder at %(path)s.") % {"path": path})
    return path


def _unless_empty(source: Source) -> Source:
    if not source.records:
        raise Refusal(" ".join([_("There are no paintings in %(path)s.") % {"path": source.name}, *source.notes[:5]]))
    return source


def is_catalogue(path: Path) -> bool:
    """Among pictures, a text file is more likely a licence or a note."""
    return is_sheet(path) and path.suffix.lower() != ".txt"


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _SYSTEM_FILES


def _looks_like_picture(path: Path) -> bool:
    """Formats that cannot be read count too, so that each is refused by name."""
    media_type = mimetypes.types_map.get(path.suffix.lower(), "")
    return path.suffix.lower() in SUFFIXES or media_type.startswith("image/")
