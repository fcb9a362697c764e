from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from zipfile import ZipFile

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils.translation import gettext as _

from annotations.accounts.models import AccountLink
from annotations.collection.bulk import Table
from annotations.core.errors import Refusal
from annotations.core.garbage import rarely_collected
from annotations.core.home import schema_locked
from annotations.exchange.backup import files, tables
from annotations.exchange.backup.archive import Manifest, files_in, later_release, opened, records_name, verify
from annotations.suggestions.models import ModelVersion, PhraseEmbedding
from ml.files import written_then_renamed
from ml.progress import Progress, no_progress

# What a site and its workers leave in a home that nobody has used yet.
_APPS_WITHOUT_DATA = ("auth", "axes", "contenttypes", "jobs", "sessions")
_MODELS_WITHOUT_DATA = (AccountLink, PhraseEmbedding)


@rarely_collected()
def restore_backup(*, path: Path, progress: Progress = no_progress) -> Manifest:
    """The records come last and in one transaction, so the home stays empty unless everything is there."""
    with opened(path) as (archive, manifest), schema_locked():
        migrations = {(app, name) for app, name in manifest.migrations}
        if migrations - MigrationLoader(None).disk_migrations.keys():
            raise later_release(path)
        _refuse_if_in_use()
        verify(archive, manifest, progress)
        new_files = files_in(archive).keys() - set(files.stored_names())
        try:
            files.unpack(archive, progress)
            # SQLite changes tables within a transaction only if its foreign keys were switched off before.
            with connection.constraint_checks_disabled(), transaction.atomic():
                _refuse_if_in_use()
                if migrations != MigrationRecorder(connection).applied_migrations().keys():
                    _drop_tables()
                    _migrate(only=migrations)
                _load(tables.tables_after(migrations), archive, manifest, progress)
                _migrate()
                call_command("migrate", verbosity=0)  # for the content types of models that came later
                _adopt_secret_key(manifest)
        except BaseException:
            with suppress(Exception):  # whatever stopped it may stop this as well
                _remove_if_unused(new_files)
            raise
    return manifest


def _has_data() -> bool:
    rows = {
        model: model._base_manager.all()
        for model in apps.get_models()
        if model._meta.app_label not in _APPS_WITHOUT_DATA and model not in _MODELS_WITHOUT_DATA
    }
    rows[ModelVersion] = ModelVersion.objects.exclude(number=0)
    return any(some.exists() for some in rows.values())


def _refuse_if_in_use() -> None:
    if _has_data():
        raise Refusal(
            _(
                "This home has data already, so nothing was restored. Set ARTIONYM_HOME to a new folder or, on "
                "PostgreSQL, DATABASE_URL to a new database."
            )
        )


def _remove_if_unused(names: set[str]) -> None:
    if not _has_data():
        for name in names:
            default_storage.delete(name)


def _drop_tables() -> None:
    names = connection.introspection.django_table_names(only_existing=True)
    with connection.schema_editor() as editor:
        for name in names:
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(name)})
    MigrationRecorder(connection).flush()


def _migrate(only: Container[tuple[str, str]] | None = None) -> None:
    def after(action: str, *details: object) -> None:
        if action == "apply_success":
            connection.check_constraints()  # PostgreSQL alters no table whose checks are still to come

    executor = MigrationExecutor(connection, after)
    latest = executor.loader.graph.leaf_nodes()
    plan = [
        step for step in executor.migration_plan(latest) if only is None or (step[0].app_label, step[0].name) in only
    ]
    executor.migrate(latest, plan)


def _load(every: dict[str, Table], archive: ZipFile, manifest: Manifest, progress: Progress) -> None:
    done = 0
    for name, table in every.items():
        with archive.open(records_name(name)) as file:
            for count in tables.load(table, file):
                progress(_("Restoring the records"), done := done + count, sum(manifest.rows.values()))
        if name in manifest.last_ids:
            tables.set_last_id(table, manifest.last_ids[name])
    connection.check_constraints()


def _adopt_secret_key(manifest: Manifest) -> None:
    if manifest.secret_key:
        with written_then_renamed(settings.SECRET_KEY_FILE, mode=0o600) as file:
            file.write(manifest.secret_key.encode())
