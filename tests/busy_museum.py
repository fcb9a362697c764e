"""Gives a collection that has suggestions any number of everything that a page lists. All of it is made up."""

import secrets
from datetime import timedelta
from urllib.parse import urlencode

import numpy as np
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Count
from django.utils import timezone

from annotations.accounts.models import Role, User
from annotations.accounts.services import invite
from annotations.api.tokens import make_token
from annotations.collection.bulk import insert_rows
from annotations.collection.images import ensure_tiles
from annotations.collection.models import Action, Artist, Change, Painting, Split, Tag
from annotations.collection.services import edit_painting, edit_tag
from annotations.collection.vocabulary import add_tag
from annotations.duplicates.models import Resemblance
from annotations.duplicates.services import tell_apart
from annotations.exchange.models import Export, Import, ImportRow, Stage
from annotations.jobs.models import Batch, Job, Priority, Status, Worker
from annotations.studies import links, oversight, rating
from annotations.studies.models import MAX_PAINTINGS, Panel, Rating, Sampling, Study
from annotations.suggestions import embeddings
from annotations.suggestions.decisions import decide_tag
from annotations.suggestions.pipeline import PICTURES_AT_ONCE
from annotations.suggestions.questions import heat_map_of
from annotations.training.models import Placement
from ml.engines import Subject
from ml.tags.prompts import subject_phrases
from ml.tags.vocabulary import starter_subjects
from ml.vectors import unit
from tests import made_up_results

MOST_AT_WORK = 10  # workers, and so the lines of the jobs page that are under way


@transaction.atomic
def make_busy(rows):
    """Adds so many of each, as the admin "ada". Returns what `tests.addresses` names."""
    ada, painting = User.objects.get(username="ada"), Painting.objects.filter(reviewed=False).earliest("pk")
    tags = list(Tag.objects.annotate(count=Count("links")).order_by("-count", "pk")[:rows])
    artist = Artist.objects.annotate(count=Count("paintings")).order_by("-count", "pk")[0]
    things = {
        "painting": painting.pk,
        "sha256": painting.image.sha256,
        "tag": tags[0].pk,
        "label": tags[0].label,
        "second_tag": tags[1].pk,
        "compared_tags": urlencode({"tags": [tag.pk for tag in tags]}, doseq=True),
        "artist": artist.pk,
        "artist_name": artist.name,
        **_add_people(ada, rows),
        **_add_history(ada, painting, tags),
        **_add_transfers(ada, rows),
        **_add_raters(ada, Study.objects.exclude(raters=None).latest("pk"), rows),
        **_add_studies(ada, rows),
        **made_up_results.add_versions(ada, rows),
        **made_up_results.add_discoveries(ada, rows),
    }
    _add_splits()
    things |= _add_duplicates(ada, rows)
    _answer_as_a_worker(painting, tags[0])
    return things | _add_jobs(rows)


def add_phrase_vectors(subjects):
    """As if a worker had read these subjects' names, and the starter vocabulary's."""
    phrases = [phrase for subject in (*subjects, *starter_subjects()) for phrase in subject_phrases(subject)]
    (known,) = embeddings.image_vectors([embeddings.current_embeddings()[0].image_id]).values()
    vectors = unit(np.random.default_rng(0).standard_normal((len(phrases), len(known))))
    embeddings.save_phrase_vectors(dict(zip(phrases, vectors, strict=True)))


def _names(count):
    return [secrets.token_hex(6) for _ in range(count)]


def _add_people(ada, rows):
    people = User.objects.bulk_create(User(username=name, role=Role.CATALOGER) for name in _names(rows))
    invitations = [invite(by=ada, invitee=name, role=Role.RATER) for name in _names(rows)]
    secret, *_others = [make_token(user=ada, name=name) for name in _names(rows)]
    return {
        "person": people[0].pk,
        "invitation": invitations[0],
        "last_invitation": ada.links_made.latest("pk").pk,
        "secret": secret,
        "last_token": ada.api_tokens.latest("pk").pk,
    }


def _add_history(ada, painting, tags):
    """A painting and a tag that were edited again and again, and a tag that was reviewed."""
    add_tag(by=ada, label=(label := _names(1)[0]))
    edited = Tag.objects.get(label=label)
    for count, name in enumerate(_names(len(tags)), 1):
        values = {"artist": f"A {name}", "tags": [tag.label for tag in tags[:count]]}
        edit_painting(by=ada, painting_id=painting.pk, version=painting.version + count - 1, values=values)
        edit_tag(by=ada, tag_id=edited.pk, version=edited.version + count - 1, values={"synonyms": [name]})
    reviewed = list(Painting.objects.exclude(pk=painting.pk).values_list("pk", flat=True)[: len(tags)])
    return {
        "edited_tag": edited.pk,
        "review_change": decide_tag(by=ada, label=label, accepted=reviewed[::2], rejected=reviewed[1::2]).pk,
    }


def _add_transfers(ada, rows):
    """The latest import has a row for each painting, and so has the third of those that are only previewed."""
    change = Change.objects.filter(action=Action.IMPORT).latest("pk")
    columns = [{"heading": "id", "use": "museum_id", "examples": ["1"]}]
    jobs = Job.objects.bulk_create(_job(batch, Status.DONE) for batch in _batches("import", rows))
    made = [{"name": "works.csv", "user": ada, "job": job} for job in jobs]
    previews = Import.objects.bulk_create(Import(**each, stage=Stage.PREVIEWED, columns=columns) for each in made)
    run = Import.objects.create(**made[0], stage=Stage.IMPORTED, change=change, columns=columns)
    reported = [
        {"number": pk, "place": f"row {pk}", "label": name, "outcome": "added", "painting_pk": pk}
        for pk, name in Painting.objects.values_list("pk", "museum_id")
    ]
    insert_rows(ImportRow, [row | {"run_id": each.pk} for each in (previews[2], run) for row in reported])
    *_earlier, export = Export.objects.bulk_create(Export(**each, options={}, count=len(reported)) for each in made)
    default_storage.save(export.stored_name(export.name), ContentFile(bytes(400 * len(reported))))
    previewed = {f"previewed_{number}": preview.pk for number, preview in enumerate(previews)}
    return {"import_change": change.pk, "import": run.pk, "export": export.pk, **previewed}


def _add_raters(ada, study, rows):
    """Each came through a personal link, and was excluded for a while. The last is still at work."""
    items = list(study.items.order_by("pk").values_list("pk", flat=True)[: study.hand_size])
    for link in links.invite(study=study, invitees=_names(rows), panel=Panel.EXPERT):
        (pseudonym,) = rating.new_pseudonyms(study, [link.panel])
        rater = link.raters.create(study=study, panel=link.panel, pseudonym=pseudonym, hand=items)
        Rating.objects.bulk_create(
            Rating(rater=rater, item_id=item, score=1 + item % 5, comment="Apt", seconds=1) for item in items[:rows]
        )
        oversight.set_excluded(by=ada, rater=rater, excluded=True, reason="Too quick")
    return {"study": study.pk, "link": link.token, "link_id": link.pk, "rater": rater.pk, "seat": rater.seat}


def _add_studies(ada, rows):
    Study.objects.bulk_create(Study(name=name, created_by=ada, stage="open") for name in _names(rows))
    draft = Study.objects.create(name="Draft", created_by=ada, sampling=Sampling.PICKED, versions=["starter"])
    draft.picked.add(*Painting.objects.values_list("pk", flat=True)[: MAX_PAINTINGS // 2])
    return {"draft": draft.pk}


def _add_duplicates(ada, rows):
    """Pairs of copies, of which every other one is told apart."""
    paintings = list(Painting.objects.order_by("-pk").values_list("pk", "image")[: 4 * rows])
    pairs = list(zip(paintings[::2], paintings[1::2], strict=False))
    Resemblance.objects.bulk_create(
        (Resemblance(later_id=later, earlier_id=earlier) for (_, later), (_, earlier) in pairs), ignore_conflicts=True
    )
    *_earlier, last = [tell_apart(by=ada, among=[first, second]) for (first, _), (second, _) in pairs[::2]]
    return {"distinction": last.pk}


def _add_splits():
    unplaced = Painting.objects.filter(placement=None).values_list("pk", "image")
    splits = [Split.TEST.value, Split.VAL.value, *[Split.TRAIN.value] * 8]
    insert_rows(
        Placement,
        [{"painting_id": pk, "image_id": image, "family": image, "split": splits[pk % 10]} for pk, image in unplaced],
    )


def _answer_as_a_worker(painting, tag):
    ensure_tiles(painting.image)
    add_phrase_vectors([Subject("skyline"), tag.subject])
    if heat_map_of("skyline", painting).content is None:
        asked = Job.objects.filter(batch__kind="heat_map").latest("pk")
        default_storage.save(asked.arguments["answer"], ContentFile(bytes(20_000)))


def _add_jobs(rows):
    """What suggesting for the whole collection leaves when it is nearly through, beside other work."""
    workers = _names(min(rows, MOST_AT_WORK))
    stays_alive = timezone.now() + timedelta(days=1)
    Worker.objects.bulk_create(Worker(name=name, seen_at=stays_alive, queues=["quick", "long"]) for name in workers)
    bulk, *others = _batches("suggest", len(workers))
    statuses = [Status.DONE, Status.RUNNING, Status.QUEUED, Status.FAILED]
    jobs = [_job(batch, status) for batch in (bulk, *others) for status in statuses]
    count = Painting.objects.count() // PICTURES_AT_ONCE
    jobs += [_job(bulk, Status.DONE if number < 0.9 * count else Status.QUEUED) for number in range(count)]
    Job.objects.bulk_create([*jobs, *(_job(batch, Status.DONE) for batch in _batches("refresh", count))])
    return {"batch": bulk.pk}


def _batches(kind, count):
    return Batch.objects.bulk_create(Batch(kind=kind) for _ in range(count))


def _job(batch, status):
    now = timezone.now()
    return Job(
        batch=batch,
        arguments={"painting_ids": list(range(PICTURES_AT_ONCE))},
        size=PICTURES_AT_ONCE,
        priority=Priority.BULK,
        status=status,
        error="A picture is lost." if status == Status.FAILED else "",
        started_at=now - timedelta(seconds=2),
        finished_at=now if status == Status.DONE else None,
    )
