from json import dumps
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from annotations.core.commands import HomeCommand
from annotations.exchange.sources import read_source
from annotations.exchange.suggesting import suggestions_for
from annotations.suggestions.models import STARTER_VERSION


class Command(HomeCommand):
    help = "Print titles and tags for a picture, a folder or a CSV file, and store no painting."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--json", action="store_true", help="print one JSON line for each picture")
        parser.add_argument("--all-tags", action="store_true", help="score every tag, not only the best 20")
        parser.add_argument("--model", choices=[STARTER_VERSION], help="the model version to use")

    def handle(self, *, path: Path, json: bool, all_tags: bool, **options: Any) -> None:
        succeeded = False
        for line in suggestions_for(read_source(path).records, all_tags=all_tags, progress=self.progress):
            self.stdout.write(dumps(line) if json else _readable(line, all_tags))
            succeeded |= "error" not in line
        if not succeeded:
            raise CommandError("No picture could be read.")


def _readable(line: dict[str, Any], all_tags: bool) -> str:
    if "error" in line:
        return f"{line['file']}\n  error:  {line['error']}"
    titles = " | ".join(title["text"] for title in line["titles"])
    tags = " | ".join(tag["label"] for tag in line["tags"] if all_tags or tag["suggested"])
    return f"{line['file']}\n  titles: {titles}\n  tags:   {tags}"
