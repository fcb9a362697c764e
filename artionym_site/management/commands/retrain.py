from typing import Any

from django.core.management import CommandError, CommandParser

from annotations.core.commands import HomeCommand
from annotations.core.forms import checked_options
from annotations.discovery.forms import FORMS
from annotations.discovery.models import Part
from annotations.discovery.reports.outline import tables_of
from annotations.discovery.runs import run_here
from annotations.suggestions.models import Kind
from annotations.suggestions.recipes import DEFAULT_ENGINE, RECIPES
from annotations.training import reports
from annotations.training.forms import checked_settings
from annotations.training.services import train_here
from annotations.training.trainer import GoesLive


class Command(HomeCommand):
    help = "Train a new version of titles or tags, and compare it with the live one."

    def add_arguments(self, parser: CommandParser) -> None:
        engines = "; ".join(f"for {kind}, {' or '.join(recipes)}" for kind, recipes in RECIPES.items())
        parser.add_argument("kind", choices=Kind.values)
        parser.add_argument("--engine", default=DEFAULT_ENGINE, metavar="NAME", help=engines)
        parser.add_argument("--promote", action="store_true", help="make it live, whatever its scores")
        parser.add_argument(
            "--set",
            action="append",
            default=[],
            dest="given",
            metavar="NAME=VALUE",
            help="one of the engine's settings",
        )
        parser.add_argument("--sample", type=int, metavar="N", help="train on only N paintings, drawn at random")
        parser.add_argument(
            "--discover",
            choices=Part.values,
            help="for tags: in place of a version, run this part of tag discovery and print its tables",
        )

    def handle(self, *, kind: str, given: list[str], discover: str | None, **options: Any) -> None:
        settings = dict(pair.partition("=")[::2] for pair in given)
        if not discover:
            self._train(kind, settings, options["engine"], options["promote"], options["sample"])
        elif kind != Kind.TAGS or options["promote"] or options["sample"] or options["engine"] != DEFAULT_ENGINE:
            raise CommandError("--discover is for tags, and takes no other option but --set.")
        else:
            self._discover(Part(discover), settings)

    def _discover(self, part: Part, given: dict[str, str]) -> None:
        run = run_here(part=part, options=checked_options(FORMS[part], given), progress=self.progress)
        self.progress.close()
        self.stdout.write("\n\n".join(table.as_text() for table in tables_of(run)))

    def _train(self, kind: str, given: dict[str, str], engine: str, promote: bool, sample: int | None) -> None:
        if engine not in RECIPES[kind]:
            raise CommandError(f"There is no engine “{engine}” for {kind}. There are: {', '.join(RECIPES[kind])}.")
        if sample is not None and sample < 1:
            raise CommandError("--sample must be at least 1.")
        version = train_here(
            kind=kind,
            engine=engine,
            settings=checked_settings(RECIPES[kind][engine], given),
            goes_live=GoesLive.AT_ONCE if promote else GoesLive.ON_A_WORD,
            sample=sample,
            progress=self.progress,
        )
        self.progress.close()
        evaluation = version.evaluation
        self.stdout.write(f"Trained {version} on {version.examples:,} paintings.")
        self.stdout.write("\n".join([reports.verdict(evaluation), *evaluation.notes]))
        if evaluation.paintings:
            self.stdout.write(f"\n{reports.comparison(evaluation).as_text()}\n\n")
        self.stdout.write(
            f"{version} is live. A worker renews the open suggestions."
            if promote
            else f"{version} is not live. Try it with `suggest --model {version}`, or make it live under Models."
        )
