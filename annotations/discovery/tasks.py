"""Each part is a job of its own, so that the quick ones never wait for the experiments."""

from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from annotations.core.errors import Refusal
from annotations.discovery.models import Part, Run
from annotations.jobs.kinds import job_kind
from ml.progress import Progress
from ml.tags.mining.itemsets import TooManyItemsets
from ml.training import CannotTrain


def _work(progress: Progress, run_id: int) -> None:
    """A refusal ends the run and not the job: it calls for other options, so a retry would not help."""
    if run := Run.objects.filter(pk=run_id, finished_at=None).first():
        try:
            outcome = _outcome(run, progress)
        except (Refusal, TooManyItemsets, CannotTrain) as refusal:
            outcome = {"refusal": str(refusal)}
        with transaction.atomic():
            if Run.objects.filter(pk=run_id).update(finished_at=timezone.now(), **outcome) and "results" in outcome:
                Run.objects.filter(part=run.part, pk__lt=run_id).delete()


def _outcome(run: Run, progress: Progress) -> dict[str, Any]:
    # The web process imports this module, and must not load what these do.
    if run.part == Part.EXPERIMENTS:
        from annotations.discovery.finding.experiments import run_experiments

        results, reconstructions = run_experiments(progress, **run.options)
        return {"results": results, "reconstructions": reconstructions}
    from annotations.discovery.finding.candidates import find_candidates
    from annotations.discovery.finding.merges import find_merges
    from annotations.discovery.finding.words import count_words

    finders: dict[str, Any] = {Part.CANDIDATES: find_candidates, Part.MERGES: find_merges, Part.WORDS: count_words}
    return {"results": finders[run.part](progress, **run.options)}


JOBS = {
    Part.CANDIDATES: job_kind("find_candidates", _("Finding candidate tags"))(_work),
    Part.MERGES: job_kind("find_merges", _("Finding tags to merge"))(_work),
    Part.WORDS: job_kind("count_words", _("Counting frequent words"))(_work),
    Part.EXPERIMENTS: job_kind("tag_experiments", _("Running the tag experiments"), is_long=True)(_work),
}
