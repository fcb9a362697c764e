from typing import Any

from annotations.discovery.descriptions import described, descriptions_of, keys_to_mine
from ml.progress import Progress
from ml.tags.mining.survey import survey


def count_words(progress: Progress, *, language: str, **options: Any) -> dict[str, Any]:
    return dict(survey(descriptions_of(keys_to_mine(described()), language, progress), progress=progress, **options))
