from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

from django.conf import settings
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone
from django.utils.translation import gettext as _

from annotations.collection.bulk import Table, last_key
from annotations.core.errors import Refusal
from annotations.core.garbage import rarely_collected
from annotations.exchange.backup import files, tables
from annotations.exchange.backup.archive import Manifest, begins_like_a_backup, files_in, records_name
from ml.files import written_then_renamed
from ml.progress import Progress, no_progress


@rarely_collected()
def make_backup(*, path: Path, progress: Progress = no_progress) -> tuple[Manifest, set[str]]:
    """Also returns the names of the files in it. An earlier backup at `path` stays until this one is whole."""
    if path.exists() and not (path.is_file() and (not path.stat().st_size or begins_like_a_backup(path))):
        raise Refusal(_("%(path)s exists, and is not a backup. Choose another name.") % {"path": path})
    with written_then_renamed(path, mode=0o600) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        with tables.snapshot():
            migrations, made_at = _applied_migrations(), timezone.now()
            every = tables.tables_after(migrations)
            rows = _dump(every, archive, progress)
            last_ids = {name: value for name, table in every.items() if (value := last_key(table))}
        # A file is stored before the record that names it, so those of the snapshot are all there by now.
        files.pack(archive, progress)
        names = set(files_in(archive))
        is_own_key = settings.SECRET_KEY_FILE.read_text() == settings.SECRET_KEY  # one from outside stays outside
        manifest = Manifest(
            made_at=made_at.isoformat(" ", "seconds"),
            migrations=[list(key) for key in migrations],
            rows=rows,
            last_ids=last_ids,
            files=len(names),
            secret_key=settings.SECRET_KEY if is_own_key else None,
        )
        manifest.write_to(archive)
    return manifest, names


def _applied_migrations() -> list[tuple[str, str]]:
    loader = MigrationLoader(connection)
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise Refusal(_("A later release of Artionym has upgraded this database. Make the backup with that release."))
    return sorted(loader.applied_migrations)


def _dump(every: dict[str, Table], archive: ZipFile, progress: Progress) -> dict[str, int]:
    rows = {name: table._base_manager.count() for name, table in every.items()}
    done = 0
    for name, table in every.items():
        with archive.open(records_name(name), "w", force_zip64=True) as file:
            for count in tables.dump(table, file):
                progress(_("Saving the records"), done := done + count, sum(rows.values()))
    return rows
