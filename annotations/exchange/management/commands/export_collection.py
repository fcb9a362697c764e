from argparse import ArgumentTypeError
from datetime import datetime
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser
from django.utils import timezone

from annotations.core.commands import HomeCommand
from annotations.exchange.exporting.options import FILTERS, FORMATS, ExportOptions
from annotations.exchange.exporting.writing import write_export


class Command(HomeCommand):
    help = "Export the catalogue as a table, or as a IIIF collection with its pictures."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--format", required=True, choices=list(FORMATS))
        parser.add_argument("--output", required=True, type=Path, help="a file or, for IIIF, a folder or ZIP file")
        parser.add_argument(
            "--filter",
            action="append",
            default=[],
            type=_name_and_value,
            metavar="NAME=VALUE",
            help=f"as in the gallery's address: {', '.join(FILTERS)}",
        )
        parser.add_argument("--since", type=_moment, metavar="DATE", help="only the changes since, with deletions")
        parser.add_argument("--with-suggestions", action="store_true", help="add columns for the open suggestions")
        parser.add_argument("--with-pictures", action="store_true", help="write a ZIP file of table and originals")
        parser.add_argument("--base-url", default="", metavar="URL", help="where the IIIF folder will be published")

    def handle(self, *, output: Path, **options: Any) -> None:
        names = ("format", "since", "with_suggestions", "with_pictures", "base_url")
        if len(filters := dict(options["filter"])) < len(options["filter"]):
            raise CommandError("Each filter takes one value, as in the gallery.")
        chosen = ExportOptions(filters=filters, **{name: options[name] for name in names})
        written = write_export(chosen, output, self.progress)
        self.progress.close()
        self.stdout.write("\n".join([*written.notes, f"{written.count:,} exported to {output}."]))


def _name_and_value(argument: str) -> tuple[str, str]:
    name, _sign, value = argument.partition("=")
    if not value:
        raise ArgumentTypeError("write it as tag=cats")
    return name, value


def _moment(argument: str) -> datetime:
    try:
        moment = datetime.fromisoformat(argument)
    except ValueError:
        raise ArgumentTypeError("write it as 2025-03-31 or 2025-03-31T14:00") from None
    return moment if moment.tzinfo else timezone.make_aware(moment)
