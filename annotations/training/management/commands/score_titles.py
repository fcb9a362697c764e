import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import regex
from django.conf import settings
from django.core.management import CommandError, CommandParser

from annotations.core.commands import HomeCommand
from annotations.core.tables import Table
from ml.engines import EmbedPhrases
from ml.hub import ModelUnavailable
from ml.metrics.names import METRICS
from ml.titles.language import ENGLISH, language_of

if TYPE_CHECKING:
    from ml.metrics.scoring import TitleScores

MAX_FILE_MB = 100
MAX_TITLE_LENGTH = 2000
EXAMPLE = '{"candidate": "Water Lilies", "references": ["The Lily Pond"]}'

_NOT_LATIN = regex.compile(r"(?![\p{Latin}\p{Common}])\p{L}")

Line = tuple[str, list[str]]


class Command(HomeCommand):
    help = "Score titles against their references, by n-grams and by meaning."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help=f"one line for each title, such as {EXAMPLE}")
        parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON, with each title's scores")
        parser.add_argument("--no-semantic", action="store_true", help="leave out the one score that needs a model")

    def handle(self, *, file: Path, as_json: bool, no_semantic: bool, **options: Any) -> None:
        from ml.metrics.scoring import score_titles

        candidates, references = zip(*_read(file), strict=True)
        embed_sentences = None if no_semantic else self._sentence_encoder()
        scores = score_titles(candidates, references, embed_sentences=embed_sentences)

        notes = [f"{scores.meteor_variant}."]
        if len(candidates) == 1:
            notes.append("CIDEr takes its weights from the file's references, so it is 0 for a file of one line.")
        if embed_sentences:
            notes.append(f"Semantic is by {settings.SENTENCE_ENCODER}.")
            if "multilingual" not in settings.SENTENCE_ENCODER and not _look_english(candidates):
                notes.append("For titles not in English, name a multilingual model in ARTIONYM_SENTENCE_ENCODER.")
        self.stdout.write(_as_json(scores, notes) if as_json else _as_text(scores, notes))

    def _sentence_encoder(self) -> EmbedPhrases:
        from ml.metrics.sentences import SentenceEncoder

        try:
            return SentenceEncoder(settings.SENTENCE_ENCODER, self.progress).embed
        except ModelUnavailable as error:
            raise CommandError(f"{error} With --no-semantic, the other scores need no model.") from error


def _read(file: Path) -> list[Line]:
    if file.stat().st_size > MAX_FILE_MB * 10**6:
        raise CommandError(f"{file.name} is over the limit of {MAX_FILE_MB} MB.")
    content = file.read_bytes()
    try:
        text = content.decode(json.detect_encoding(content))
    except UnicodeDecodeError as error:
        number = content.count(b"\n", 0, error.start) + 1
        raise CommandError(f"{file.name}, line {number}: the text is not UTF-8. Save the file as UTF-8.") from error

    lines = []
    # Not `splitlines`, which also cuts at separators that JSON allows within a string. Joined files repeat the BOM.
    for number, line in enumerate(regex.split("\r\n?|\n", text.replace("\ufeff", "")), 1):
        try:
            if line.strip():
                lines.append(_parsed(line))
        except ValueError as error:
            raise CommandError(f"{file.name}, line {number}: {error}. A line looks like {EXAMPLE}") from error
    if not lines:
        raise CommandError(f"{file.name} holds no titles. A line looks like {EXAMPLE}")
    return lines


def _parsed(line: str) -> Line:
    try:
        record = json.loads(line, strict=False)  # a tab may stand in a title as it was typed
    except json.JSONDecodeError as error:
        raise ValueError(f"this is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})") from error
    except RecursionError as error:
        raise ValueError("this is nested too deeply") from error
    if not isinstance(record, dict):
        raise ValueError("this is not a JSON object")
    candidate, references = record.get("candidate"), record.get("references")
    if not isinstance(candidate, str):
        raise ValueError('"candidate" must be a text, which may be empty')
    if not (isinstance(references, list) and references and all(isinstance(title, str) for title in references)):
        raise ValueError('"references" must be a list of one or more texts')
    if max(map(len, [candidate, *references])) > MAX_TITLE_LENGTH:
        raise ValueError(f"a title is over the limit of {MAX_TITLE_LENGTH:,} characters")
    return candidate, references


def _look_english(titles: Sequence[str]) -> bool:
    return not any(map(_NOT_LATIN.search, titles)) and language_of(titles) == ENGLISH


def _as_json(scores: "TitleScores", notes: list[str]) -> str:
    rows = zip(*(column.tolist() for column in scores.items.values()), strict=True)
    items = [dict(zip(scores.items, row, strict=True)) for row in rows]
    return json.dumps(
        {"corpus": scores.corpus(), "items": items, "meteor_variant": scores.meteor_variant, "notes": notes}
    )


def _as_text(scores: "TitleScores", notes: list[str]) -> str:
    intervals = scores.intervals()
    rows = [(METRICS[key], figure, *intervals[key]) for key, figure in scores.corpus().items()]
    note = "\n".join(["All ×100, with a 95% bootstrap interval.", *notes])
    return Table(f"Titles scored: {len(scores.bleu_counts):,}", ["Metric", "Score", "From", "To"], rows, note).as_text()
