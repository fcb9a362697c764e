from json import dumps
from pathlib import Path
from typing import Any

from django.core.management import CommandError, CommandParser

from annotations.core.commands import HomeCommand
from annotations.exchange.sources import read_source
from annotations.exchange.suggesting import suggestions_for
from annotations.suggestions.versions import versions_named


class Command(HomeCommand):
    help = "Print titles and tags for a picture, a folder or a CSV file, and store no painting."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=Path)
        parser.add_argument("--json", action="store_true", help="print one JSON line for each picture")
        parser.add_argument("--all-tags", action="store_true", help="score every tag, not only the best 20")
        parser.add_argument(
            "--model", metavar="VERSION", help="a version to use in place of the live one: starter, titles-2"
        )

    def handle(self, *, path: Path, json: bool, all_tags: bool, model: str | None, **options: Any) -> None:
        versions = versions_named(model) if model else []
        succeeded = False
        for line in suggestions_for(
            read_source(path).records, all_tags=all_tags, versions=versions, progress=self.progress
        ):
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
