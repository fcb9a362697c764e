"""Imports that a worker does: upload, preview, correct the columns, confirm."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, astuple
from pathlib import Path, PureWindowsPath

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from annotations.accounts.models import User
from annotations.collection.bulk import insert_rows
from annotations.collection.models import Action, Change
from annotations.core.errors import Refusal
from annotations.core.text import one_line, storable_name
from annotations.exchange import cleveland
from annotations.exchange.formats.grids import SHEET_SUFFIXES
from annotations.exchange.importer import import_records
from annotations.exchange.mapping import USES, MappingNeeded, Uses
from annotations.exchange.models import Import, ImportRow, Stage
from annotations.exchange.records import Result, Source
from annotations.exchange.saved_mappings import mapper_for, save_mapping
from annotations.exchange.scratch import scratch_folder
from annotations.exchange.sources import OTHER_SPREADSHEETS, opened_source, unsupported
from annotations.exchange.transfers import delete_files, queue_job, remove_expired
from annotations.jobs.kinds import job_kind
from ml.progress import Progress

MAX_NOTES = 50


def start_import(*, by: User, files: Sequence[File], mapping: Uses | None = None) -> Import:
    """Takes a sheet, a ZIP file, or a sheet and the ZIP file of its pictures, and queues the preview."""
    named = sorted(((_safe_name(file), file) for file in files), key=lambda pair: pair[0].lower().endswith(".zip"))
    names = [name for name, _file in named]
    if [name.lower().endswith(".zip") for name in names] not in ([False], [True], [False, True]):
        raise Refusal(_("Choose a sheet, a ZIP file, or one of each."))
    remove_expired()
    run = Import(name=", ".join(names), user=by, stage=Stage.CHECKING, files=names, mapping=_checked(mapping or {}))
    try:
        for name, file in named:
            default_storage.save(run.stored_name(name), file)
        with transaction.atomic():
            queue_job(run, preview, remember=False)
    except BaseException:
        delete_files(run)
        raise
    return run


@transaction.atomic
def correct_columns(*, import_id: int, mapping: Uses, remember: bool) -> None:
    """Queues the preview again. With `remember`, a mapping that works is saved for sheets with these headings."""
    run = _idle(import_id, Stage.CHECKING, Stage.REFUSED, Stage.PREVIEWED)
    run.stage, run.mapping = Stage.CHECKING, _checked(mapping)
    queue_job(run, preview, remember=remember)


@transaction.atomic
def confirm_import(*, by: User | None, import_id: int) -> None:
    """Queues what was previewed, or the rest of an import that has stopped."""
    run = _idle(import_id, Stage.PREVIEWED, Stage.IMPORTING)
    if run.stage == Stage.PREVIEWED:
        run.rows.all().delete()
        run.stage, run.user = Stage.IMPORTING, by
        # As previewed, whatever is saved for these headings meanwhile.
        run.mapping = {column["heading"]: column["use"] for column in run.columns}
    queue_job(run, fetch_demo if run.is_demo else store)


@transaction.atomic
def start_demo(*, by: User | None) -> Import:
    """Goes on with the one that is unfinished, if there is one."""
    run = Import.objects.select_for_update().filter(is_demo=True, stage=Stage.IMPORTING).first()
    run = run or Import(name=cleveland.NAME, user=by, stage=Stage.IMPORTING, is_demo=True)
    if not run.is_under_way:
        queue_job(run, fetch_demo)
    return run


def change_for_upload(*, by: User, name: str, earlier_id: int | None) -> Change:
    """Pictures that come one by one join their sender's earlier change, so that a dropped folder is undone as one."""
    earlier = Change.objects.filter(pk=earlier_id or 0, action=Action.IMPORT, user=by)
    return (
        earlier.get()
        if earlier.update(note=_("several pictures"))
        else Change(action=Action.IMPORT, user=by, note=name)
    )


@job_kind("preview_import", gettext_lazy("Checking an import"), is_long=True)
def preview(progress: Progress, pk: int, remember: bool) -> None:
    if not (run := Import.objects.filter(pk=pk, stage=Stage.CHECKING).first()):
        return
    run.rows.all().delete()
    try:
        with _uploaded(run, progress) as source:
            if remember:
                save_mapping(source=source)
            import_records(source, by=run.user, dry_run=True, progress=progress, report=_Reporter(run))
    except Refusal as refusal:
        columns = refusal.columns if isinstance(refusal, MappingNeeded) else []
        outcome = {"stage": Stage.REFUSED, "refusal": _readable(refusal), "notes": []}
    else:
        columns = source.columns
        outcome = {"stage": Stage.PREVIEWED, "refusal": "", "notes": list(map(_readable, source.notes[:MAX_NOTES]))}
    Import.objects.filter(pk=pk, stage=Stage.CHECKING).update(columns=list(map(asdict, columns)), **outcome)


@job_kind("import", gettext_lazy("Importing"), is_long=True)
def store(progress: Progress, pk: int) -> None:
    if run := Import.objects.filter(pk=pk, stage=Stage.IMPORTING).first():
        with _uploaded(run, progress) as source:
            _store(run, source, progress)


@job_kind("demo", gettext_lazy("Fetching the sample collection"), is_long=True)
def fetch_demo(progress: Progress, pk: int) -> None:
    if run := Import.objects.filter(pk=pk, stage=Stage.IMPORTING).first():
        with scratch_folder() as folder:
            source = cleveland.fetch(folder, progress)
            Import.objects.filter(pk=pk).update(notes=source.notes)
            _store(run, source, progress)


def _store(run: Import, source: Source, progress: Progress) -> None:
    change = run.change or Change(action=Action.IMPORT, user=run.user, note=source.name)
    import_records(source, by=run.user, progress=progress, change=change, report=_Reporter(run, change))
    Import.objects.filter(pk=run.pk).update(stage=Stage.IMPORTED)
    delete_files(run)


class _Reporter:
    def __init__(self, run: Import, change: Change | None = None) -> None:
        self._run, self._change = run, change

    def __call__(self, first: int, results: list[Result]) -> None:
        """A second run finds unchanged what the first has added, so a record's first outcome stands."""
        rows = [
            {
                "run_id": self._run.pk,
                "number": number,
                "place": result.record.place,
                "label": result.record.label,
                "outcome": result.outcome.value,
                "remarks": _readable("; ".join(result.remarks)) if result.remarks else "",
                "differences": list(map(astuple, result.differences)),
                "painting_pk": result.painting_id,
                "lacks_picture": result.lacks_picture,
                "has_conflict": result.has_conflict,
            }
            for number, result in enumerate(results, start=first)
        ]
        insert_rows(ImportRow, rows, on_conflict="DO NOTHING")
        if self._change and self._change.pk:
            Import.objects.filter(pk=self._run.pk).update(change=self._change)


@contextmanager
def _uploaded(run: Import, progress: Progress) -> Iterator[Source]:
    with scratch_folder() as folder:
        for name in run.files:
            if not default_storage.exists(run.stored_name(name)):
                raise Refusal(_("%(file)s is no longer here. Upload it again.") % {"file": name})
            with default_storage.open(run.stored_name(name)) as stored, (folder / name).open("wb") as copy:
                shutil.copyfileobj(stored, copy)
        path, pictures = folder / run.files[0], folder / run.files[1] if run.files[1:] else None
        mapper = mapper_for(run.mapping)
        with opened_source(path, pictures=pictures, mapper=mapper, confined=True, progress=progress) as source:
            yield source


def _idle(pk: int, *stages: Stage) -> Import:
    run = Import.objects.select_for_update().filter(pk=pk, stage__in=stages).first()
    if run is None or run.is_under_way:
        raise Refusal(_("This import has moved on meanwhile."))
    return run


def _safe_name(file: File) -> str:
    path = PureWindowsPath(one_line(file.name or "").replace(":", "_"))
    if path.suffix.lower() in OTHER_SPREADSHEETS:
        raise Refusal(unsupported(Path(path.name)))
    if path.suffix.lower() not in {*SHEET_SUFFIXES, ".zip"}:
        raise Refusal(_("%(file)s is not a CSV, TSV, XLSX, JSON Lines or ZIP file.") % {"file": path.name})
    return storable_name(path.name)


def _checked(mapping: Uses) -> dict[str, str]:
    if unknown := sorted(set(mapping.values()) - USES.keys()):
        raise Refusal(_("A column cannot be used as “%(use)s”.") % {"use": unknown[0]})
    return dict(mapping)


def _readable(text: object) -> str:
    """Without what a database cannot store, which a file's name or a bad cell may hold."""
    return one_line(str(text))
