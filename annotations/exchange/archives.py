"""Unpacks a ZIP file into a folder, and nowhere else."""

import errno
import lzma
import shutil
import zlib
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from django.template.defaultfilters import filesizeformat
from django.utils.translation import gettext as _

from annotations.core.errors import Refusal
from annotations.exchange.paths import parts_of
from ml.progress import Progress

MAX_FILES = 500_000
MAX_UNPACKED_BYTES = 500 * 1024**3
# Pictures hardly shrink, and a sheet may shrink fiftyfold but has a limit of its own.
ALWAYS_UNPACKED_BYTES, MAX_GROWTH = 1024**3, 20
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800


def unpack(path: Path, folder: Path, progress: Progress) -> None:
    """Every limit is checked before a byte is written. zipfile itself stops a file at the size that it declares."""
    try:
        with ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
            if problem := _problem(members, path.stat().st_size, shutil.disk_usage(folder).free):
                raise Refusal(f"{path.name} {problem}")
            for done, member in enumerate(members):
                progress(_("Unpacking"), done, len(members))
                _extract(archive, member, folder, path.name)
            progress(_("Unpacking"), len(members), len(members))
    except (BadZipFile, EOFError, ValueError, zlib.error, lzma.LZMAError) as error:
        raise Refusal(_("%(file)s is damaged, cut short or not a ZIP file.") % {"file": path.name}) from error
    except NotImplementedError as error:
        message = _("%(file)s is compressed in a rare way. Pack it with another program, or import the folder.")
        raise Refusal(message % {"file": path.name}) from error


def _problem(members: list[ZipInfo], packed: int, free: int) -> str:
    size = sum(member.file_size for member in members)
    limit = min(MAX_UNPACKED_BYTES, max(ALWAYS_UNPACKED_BYTES, MAX_GROWTH * packed))
    sizes = {"size": filesizeformat(size), "limit": filesizeformat(limit), "free": filesizeformat(free)}
    if len(members) > MAX_FILES:
        return _("is over the limit of %(limit)s files.") % {"limit": f"{MAX_FILES:,}"}
    if size > limit:
        return _("would unpack to %(size)s, over the limit of %(limit)s for a ZIP file of its size.") % sizes
    if size > free:
        return _("would unpack to %(size)s, and the disk has %(free)s free.") % sizes
    if any(member.flag_bits & _ENCRYPTED for member in members):
        return _("is locked by a password. Pack it again without one.")
    if outside := next((member for member in members if ".." in parts_of(member.filename)), None):
        return _("holds “%(name)s”, which leads out of it.") % {"name": outside.filename}
    return ""


def _extract(archive: ZipFile, member: ZipInfo, folder: Path, archive_name: str) -> None:
    """A link becomes a plain file, and a drive letter a folder."""
    target = folder.joinpath(*(part.replace(":", "_") for part in parts_of(_name_of(member))))
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with archive.open(member) as packed, target.open("xb") as file:
            shutil.copyfileobj(packed, file)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise
        about = {"file": archive_name, "name": member.filename, "reason": error.strerror or error}
        raise Refusal(_("%(file)s: “%(name)s” cannot be unpacked (%(reason)s).") % about) from error


def _name_of(member: ZipInfo) -> str:
    """macOS writes UTF-8 without saying so, and Windows in Western Europe code page 850."""
    if member.flag_bits & _NAMED_IN_UTF8:
        return member.filename
    with suppress(UnicodeEncodeError):  # a name that zipfile has found in an extra field
        written = member.filename.encode("cp437")
        try:
            return written.decode()
        except UnicodeDecodeError:
            return written.decode("cp850")
    return member.filename
