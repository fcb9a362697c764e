from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from annotations.collection.outcomes import Outcome
from annotations.core.commands import HomeCommand
from annotations.core.garbage import rarely_collected
from annotations.exchange import saved_mappings
from annotations.exchange.columns import FIELDS
from annotations.exchange.importer import import_records
from annotations.exchange.mapping import IGNORE, KEEP, MappingNeeded
from annotations.exchange.records import Result, Source
from annotations.exchange.sources import opened_source

# As an export heads them.
USES = {field.heading: name for name, field in FIELDS.items()} | {KEEP: KEEP, IGNORE: IGNORE}
SHOWN_LENGTH = 100


class Command(HomeCommand):
    help = "Import a folder of pictures, a ZIP file or a sheet (CSV, TSV, XLSX, JSON Lines), and queue its suggestions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a sheet's `file` column is relative to the sheet")
        parser.add_argument("--dry-run", action="store_true", help="report what would happen, and store nothing")
        parser.add_argument("--all-rows", action="store_true", help="list the rows that need no remark as well")
        parser.add_argument("--pictures", type=Path, metavar="PATH", help="a folder or ZIP file of a sheet's pictures")
        parser.add_argument(
            "--column", action="append", default=[], metavar="HEADING=USE", help=f"use a column as: {', '.join(USES)}"
        )
        parser.add_argument(
            "--save-mapping", action="store_true", help="read later sheets with these headings in the same way"
        )

    @rarely_collected()
    def handle(
        self, *, path: Path, dry_run: bool, pictures: Path | None, column: list[str], save_mapping: bool, **options: Any
    ) -> None:
        mapper = saved_mappings.mapper_for(dict(map(_heading_and_use, column)))
        try:
            with opened_source(path, pictures=pictures, mapper=mapper, progress=self.progress) as source:
                results = import_records(source, by=None, dry_run=dry_run, progress=self.progress)
        except MappingNeeded as need:
            raise CommandError(f'{need} To say what a column holds, add for example --column "Name=title".') from need
        self.progress.close()
        self._report(source, results, dry_run, options["all_rows"])
        if all(result.outcome == Outcome.REFUSED for result in results):
            raise CommandError("Nothing could be imported.")
        if save_mapping and not dry_run:
            saved_mappings.save_mapping(source=source)

    def _report(self, source: Source, results: list[Result], dry_run: bool, all_rows: bool) -> None:
        lines = list(source.notes)
        if renamed := [
            f"{c.heading} as {FIELDS[c.use].heading}"
            for c in source.columns
            if c.use in FIELDS and c.heading != FIELDS[c.use].heading
        ]:
            lines.append(f"Reading {', '.join(renamed)}.")
        for result in results:
            if result.remarks or all_rows:
                about = "; ".join(result.remarks) or result.record.label
                lines.append(": ".join(filter(None, [result.record.place, result.outcome.value, about])))
            for change in result.differences if dry_run else ():
                lines.append(f"    {change.field}: {change.before[:SHOWN_LENGTH]!r} -> {change.after[:SHOWN_LENGTH]!r}")
        if bare := sum(result.lacks_picture for result in results):
            lines.append(f"Without a picture, and kept until one is added: {bare:,}.")
        counts = Counter(result.outcome for result in results)
        summary = ", ".join(f"{counts[outcome]:,} {outcome.value}" for outcome in Outcome)
        self.stdout.write("\n".join([*lines, f"Dry run, nothing stored: {summary}." if dry_run else f"{summary}."]))


def _heading_and_use(argument: str) -> tuple[str, str]:
    heading, _sign, use = argument.rpartition("=")
    if not heading or use not in USES:
        raise CommandError(f"--column takes HEADING=USE, where USE is one of: {', '.join(USES)}.")
    return heading, USES[use]
