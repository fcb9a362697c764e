from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from annotations.core.commands import HomeCommand
from annotations.exchange.backup.restoring import restore_backup


class Command(HomeCommand):
    help = "Fill an empty home from an archive that `backup` made."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="the archive")

    def handle(self, *, file: Path, **options: Any) -> None:
        manifest = restore_backup(path=file.expanduser(), progress=self.progress)
        self.progress.close()
        self.stdout.write(f"Restored {manifest.contents}, as they were at {manifest.made_at}.")
        self.stdout.write("If the site is running, start it again.")
