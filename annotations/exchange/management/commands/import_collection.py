from collections import Counter
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from annotations.core.commands import HomeCommand
from annotations.exchange.importer import import_records
from annotations.exchange.records import Outcome
from annotations.exchange.sources import read_source


class Command(HomeCommand):
    help = "Import a folder of pictures or a CSV file, and queue its suggestions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path, help="a sheet's `file` column is relative to the sheet")
        parser.add_argument("--dry-run", action="store_true", help="report what would happen, and store nothing")

    def handle(self, *, path: Path, dry_run: bool, **options: Any) -> None:
        source = read_source(path)
        results = import_records(source, by=None, dry_run=dry_run, progress=self.progress)
        self.progress.close()

        for note in source.notes:
            self.stdout.write(note)
        for result in results:
            if result.remarks:
                self.stdout.write(f"{result.record.place}: {result.outcome.value}: {'; '.join(result.remarks)}")
        counts = Counter(result.outcome for result in results)
        summary = ", ".join(f"{counts[outcome]:,} {outcome.value}" for outcome in Outcome)
        self.stdout.write(f"Dry run, nothing stored: {summary}." if dry_run else f"{summary}.")
        if counts[Outcome.REFUSED] == len(results):
            raise CommandError("Nothing could be imported.")
