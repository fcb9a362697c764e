from pathlib import Path
from typing import Any

from django.core.management import CommandParser
from django.db.models import Max

from annotations.collection.images import original_name
from annotations.collection.models import Image
from annotations.core.commands import HomeCommand
from annotations.exchange.backup.making import make_backup


class Command(HomeCommand):
    help = "Save the records, pictures and trained models in one archive, while the site stays in use."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="the archive to write, a ZIP file; an earlier backup is replaced")

    def handle(self, *, file: Path, **options: Any) -> None:
        pictures = Image.objects.filter(pk__lte=Image.objects.aggregate(last=Max("pk", default=0))["last"])
        manifest, names = make_backup(path=file.expanduser(), progress=self.progress)
        self.progress.close()
        self.stdout.write(f"Saved {manifest.contents} in {file}.")
        if lost := [name for image in pictures.iterator() if (name := original_name(image)) not in names]:
            self.stderr.write(
                f"Pictures that the storage has lost, and so the backup lacks: {len(lost):,}, such as {lost[0]}"
            )
