from typing import Any

from django.core.management import CommandError, CommandParser
from django.db import transaction

from annotations.core.commands import HomeCommand
from annotations.jobs.foreground import run_in_foreground
from annotations.jobs.runner import Runner
from annotations.suggestions.models import Kind
from annotations.suggestions.recipes import DEFAULT_ENGINE, RECIPES
from annotations.training import reports
from annotations.training.forms import checked_settings
from annotations.training.models import Evaluation
from annotations.training.services import discard_if_orphaned, start_training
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

    def handle(
        self, *, kind: str, engine: str, promote: bool, given: list[str], sample: int | None, **options: Any
    ) -> None:
        if engine not in RECIPES[kind]:
            raise CommandError(f"There is no engine “{engine}” for {kind}. There are: {', '.join(RECIPES[kind])}.")
        if sample is not None and sample < 1:
            raise CommandError("--sample must be at least 1.")
        settings = checked_settings(RECIPES[kind][engine], dict(pair.partition("=")[::2] for pair in given))
        goes_live, runner = GoesLive.AT_ONCE if promote else GoesLive.ON_A_WORD, Runner()
        with transaction.atomic():  # so that no worker takes the job first
            if orphan := discard_if_orphaned(kind=kind):
                self.stderr.write(f"Discarding the unfinished {orphan}, which no worker is there to go on with.")
            version = start_training(
                by=None, kind=kind, engine=engine, settings=settings, goes_live=goes_live, sample=sample
            )
            assert version.job is not None
            runner.take(version.job)
        run_in_foreground(runner, version.job, self.progress)
        self.progress.close()

        evaluation = Evaluation.objects.get(version=version)
        self.stdout.write(f"Trained {version} on {evaluation.version.examples:,} paintings.")
        self.stdout.write("\n".join([reports.verdict(evaluation), *evaluation.notes]))
        if evaluation.paintings:
            self.stdout.write(f"\n{reports.comparison(evaluation).as_text()}\n\n")
        self.stdout.write(
            f"{version} is live. A worker renews the open suggestions."
            if promote
            else f"{version} is not live. Try it with `suggest --model {version}`, or make it live under Models."
        )
