from collections.abc import Collection, Sequence
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from annotations.collection.models import MAX_NAME_LENGTH, Tag
from annotations.core.batches import batched
from annotations.core.errors import Refusal
from annotations.discovery.decisions import renew_offers
from annotations.discovery.descriptions import described, descriptions_of, keys_to_mine
from annotations.discovery.models import Candidate, key_of
from annotations.suggestions.engines import workshop
from annotations.suggestions.pipeline import is_embedded
from annotations.suggestions.works import facts_of, works_from
from ml.progress import Progress, no_progress
from ml.tags.mining.candidates import FEWEST_WORKS, candidates, frequent_phrases
from ml.tags.mining.candidates import Candidate as Found
from ml.tags.mining.itemsets import Concordance
from ml.tags.mining.mentions import Quotation, mentions

DESCRIPTIONS_AT_ONCE = 2_000


def find_candidates(
    progress: Progress, *, support: float | None, language: str, more_stop_words: str
) -> dict[str, Any]:
    seen = described().filter(is_embedded())
    sampled = set(keys_to_mine(seen))
    waiting = described().filter(~is_embedded(), image__isnull=False).count()
    if len(sampled) < FEWEST_WORKS:
        message = _("This needs %(needed)s paintings with a description and a picture, and there are %(count)s.")
        more = _("The pictures of %(count)s more have yet to be read: see the jobs page.") % {"count": waiting}
        raise Refusal(f"{message % {'needed': FEWEST_WORKS, 'count': len(sampled)}} {more if waiting else ''}".strip())
    works = works_from(facts for facts in facts_of(seen) if facts.key in sampled)
    descriptions = descriptions_of(list(works), language, progress)
    progress(_("Mining the descriptions"), 0, 1)
    itemsets = frequent_phrases(descriptions, support, more_stop_words)
    decided = {candidate.lemmas for candidate in Candidate.objects.decided().only("key")}
    found = candidates(itemsets, list(works.values()), descriptions, workshop(progress), decided)

    approved = {candidate.lemmas for candidate in Candidate.objects.accepted().only("key")}
    quotations = _quotations({candidate.itemset.lemmas for candidate in found} | approved, language, progress)
    _replace_undecided([_row(candidate, list(works), quotations[candidate.itemset.lemmas]) for candidate in found])
    for lemmas in approved:
        _offer_again(lemmas, quotations[lemmas])
    return {"waiting": waiting}


def _quotations(
    phrases: Collection[frozenset[str]], language: str, progress: Progress
) -> dict[frozenset[str], dict[int, Quotation]]:
    """Each phrase's first use in every description, sampled or not."""
    found: dict[frozenset[str], dict[int, Quotation]] = {lemmas: {} for lemmas in phrases}
    keys = list(described().order_by("pk").values_list("pk", flat=True))
    for number, some in enumerate(batched(keys, DESCRIPTIONS_AT_ONCE)):
        progress(_("Collecting the sentences"), number * DESCRIPTIONS_AT_ONCE, len(keys))
        concordance = Concordance(descriptions_of(some, language, no_progress))
        for lemmas, quoted in found.items():
            for mention in mentions(lemmas, concordance):
                quoted.setdefault(some[mention.description], mention.quotation)
    return found


def _evidence(quoted: dict[int, Quotation]) -> dict[str, Any]:
    return {"painting_count": len(quoted), "evidence": {pk: "".join(parts) for pk, parts in quoted.items()}}


def _row(found: Found, keys: Sequence[int], quoted: dict[int, Quotation]) -> Candidate:
    return Candidate(
        key=key_of(found.itemset.lemmas),
        label=found.itemset.label,
        visibility=found.visibility,
        learnt=found.learnt,
        named=found.named,
        examples=[(keys[row], quoted[keys[row]]) for row in found.examples if keys[row] in quoted],
        **_evidence(quoted),
    )


@transaction.atomic
def _replace_undecided(rows: Sequence[Candidate]) -> None:
    """One that is found again keeps its key, so that a page which is open can still decide it."""
    rows = [row for row in rows if max(len(row.key), len(row.label)) <= MAX_NAME_LENGTH]
    Candidate.objects.undecided().exclude(key__in=[row.key for row in rows]).only("pk").delete()
    renewed = ["label", "visibility", "learnt", "named", "painting_count", "examples", "evidence"]
    Candidate.objects.bulk_create(rows, update_conflicts=True, unique_fields=["key"], update_fields=renewed)


@transaction.atomic
def _offer_again(lemmas: frozenset[str], quoted: dict[int, Quotation]) -> None:
    """Descriptions may have been written or changed since the tag was approved."""
    stored = Candidate.objects.accepted().filter(key=key_of(lemmas))
    if quoted and stored.update(**_evidence(quoted)):  # nothing is quoted if it was mined in another language
        renew_offers(Tag.objects.get(pk__in=stored.values("tag")))
