"""Imports and exports through the pages, done by a worker."""

import io
import re
from contextlib import suppress
from datetime import timedelta
from zipfile import ZipFile

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from annotations.collection.models import Change, Painting, Tag
from annotations.exchange import importer, imports
from annotations.exchange.models import Export, Import
from annotations.jobs.kinds import Queue
from annotations.jobs.models import Job
from annotations.jobs.runner import Runner
from annotations.jobs.services import cancel
from ml.progress import no_progress
from tests.annotations.exchange.files import zipped
from tests.helpers import command, edit, import_rows, picture, sheet


def work():
    Runner([Queue.LONG]).run_due_jobs()


def upload(user, **paths):
    files = {field: SimpleUploadedFile(path.name, path.read_bytes()) for field, path in paths.items()}
    return user.client.post(reverse("exchange:imports"), files)


def previewed(user, **paths):
    upload(user, **paths)
    work()
    return Import.objects.latest("pk")


def page(user, transfer, **query):
    return user.client.get(transfer.get_absolute_url(), query).content.decode()


def post(user, view, transfer, **values):
    user.client.post(reverse(f"exchange:{view}", args=[transfer.pk]), values)
    work()


def stored_files():
    with suppress(FileNotFoundError):
        return default_storage.listdir("exchange")[1]
    return []


def test_preview_then_import_then_undo(cleo, tmp_path):
    changed, kept = import_rows(tmp_path, {"title": "Dawn"}, {"date": "1600"})
    edit(cleo, kept, date="1605")
    rows = [{"id": "p0", "title": "<Dusk>"}, {"id": "p1", "date": "1601"}, {"title": "No key"}]
    rows.append({"id": "new", "file": "A.PNG", "tags": "sea", "tag_uris": "https://example.org/sea"})
    pictures = zipped(tmp_path / "pictures.zip", {"scans/a.png": picture(tmp_path / "a.png")})

    run = previewed(cleo, sheet=sheet(tmp_path / "a.csv", rows), archive=pictures)

    shown = page(cleo, run)
    assert "<del>Dawn</del> <ins>&lt;Dusk&gt;</ins>" in shown
    assert "kept the date that a cataloger gave it" in shown
    assert re.findall(r"row \d", page(cleo, run, show="refused")) == ["row 4"]
    assert re.findall(r"row \d", page(cleo, run, show="conflicts")) == ["row 3"]
    assert (Painting.objects.count(), Tag.objects.count()) == (2, 0)
    preview = list(run.rows.values_list("place", "outcome", "remarks", "differences"))

    post(cleo, "confirm_import", run)

    assert list(run.rows.values_list("place", "outcome", "remarks", "differences")) == preview
    assert Painting.objects.get(museum_id="new").image
    assert stored_files() == []
    run.refresh_from_db()
    cleo.client.post(reverse("review:undo_change", args=[run.change_id]))
    assert [str(painting) for painting in Painting.objects.present().order_by("pk")] == [changed.title, "p1"]
    assert "has been undone" in page(cleo, run)


def test_columns_corrected_in_the_browser_are_found_again_by_the_command(cleo, tmp_path):
    run = previewed(cleo, sheet=sheet(tmp_path / "a.csv", [{"Nr": "1", "Name": "Dawn"}]))
    assert "no column headed “id”" in page(cleo, run)

    post(cleo, "columns", run, **{"column-0": "museum_id", "column-1": "museum_id", "remember": "on"})
    assert "only one column as “Id”" in page(cleo, run)
    post(cleo, "columns", run, **{"column-0": "museum_id", "column-1": "title", "remember": "on"})
    assert "1 · Dawn" in page(cleo, run)

    assert "1 added" in command("import_collection", sheet(tmp_path / "b.csv", [{"Name": "Dusk", "Nr": "2"}]))


def test_an_uploaded_sheet_reaches_no_file_on_the_server(cleo, tmp_path):
    outside = picture(tmp_path / "a.png")
    rows = [{"id": "1", "file": outside}, {"id": "2", "file": f"{'../' * 20}{outside}"}]
    post(cleo, "confirm_import", run := previewed(cleo, sheet=sheet(tmp_path / "a.csv", rows)))
    assert list(Painting.objects.values_list("image", flat=True)) == [None, None]
    assert "2 records have no picture" in page(cleo, run)


def test_an_import_that_is_killed_goes_on_as_one_change_with_a_true_report(cleo, tmp_path, monkeypatch):
    def die_at_the_second_batch(step, done, total):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr(importer, "RECORDS_AT_ONCE", 2)
    run = previewed(cleo, sheet=sheet(tmp_path / "a.csv", [{"id": n, "title": "A"} for n in range(5)]))
    for _press in range(2):
        cleo.client.post(reverse("exchange:confirm_import", args=[run.pk]))
    with pytest.raises(KeyboardInterrupt):
        imports.store.handler(die_at_the_second_batch, pk=run.pk)
    assert Painting.objects.count() == 2

    work()
    imports.store.handler(no_progress, pk=run.pk)

    assert list(run.rows.values_list("outcome", flat=True)) == ["added"] * 5
    assert Change.objects.get().revisions.count() == Painting.objects.count() == 5


@pytest.mark.parametrize(
    ("name", "cause"), [("a.pdf", "is not a CSV"), ("a.ods", "Save it as .xlsx"), ("", "Choose a sheet")]
)
def test_an_upload_of_another_kind_is_refused_at_once(cleo, tmp_path, name, cause):
    paths = {"sheet": sheet(tmp_path / name, [{"id": "1"}])} if name else {}
    assert cause in upload(cleo, **paths).content.decode()
    assert stored_files() == []


def test_a_page_follows_its_job_and_reloads_when_that_ends(cleo):
    file = SimpleUploadedFile("a.zip", b"not a ZIP file")
    assert "Preview and import it" in cleo.client.post(reverse("exchange:upload"), {"pictures": file}).content.decode()
    run = Import.objects.get()

    def followed():
        return cleo.client.get(run.get_absolute_url(), headers={"HX-Request": "true"})

    assert "No worker is running" in followed().content.decode()
    Runner([Queue.QUICK]).beat()
    assert "No worker is running that takes imports" in followed().text
    Runner().beat()
    assert "Waiting for its turn" in followed().content.decode()
    Job.objects.update(error="The disk is full.", not_before=timezone.now() + timedelta(hours=1))
    assert "It will try again by itself" in followed().text
    Job.objects.update(not_before=timezone.now())
    work()
    assert "HX-Refresh" in followed()
    assert "a.zip is damaged" in page(cleo, run)


def test_uploads_and_exports_go_when_discarded_or_a_week_old(cleo, tmp_path):
    path = sheet(tmp_path / "a.csv", [{"id": "1", "title": "A"}])
    upload(cleo, sheet=path)
    post(cleo, "discard_import", Import.objects.get())
    assert stored_files() == []

    upload(cleo, sheet=path)
    cleo.client.post(reverse("exchange:exports"), {"format": "csv"})
    work()
    assert len(stored_files()) == 2
    for model in (Import, Export):
        model.objects.update(created_at=timezone.now() - timedelta(days=8))
    upload(cleo, sheet=path)
    assert (len(stored_files()), Import.objects.count(), Export.objects.count()) == (1, 1, 0)


def test_the_browser_exports_what_the_command_does(cleo, tmp_path):
    def downloaded(**values):
        cleo.client.post(reverse("exchange:exports") + "?tag=sea&page=2", values)
        work()
        response = cleo.client.get(reverse("exchange:download", args=[Export.objects.latest("pk").pk]))
        return b"".join(response.streaming_content)

    import_rows(tmp_path, {"tags": "sea", "colour": "red"}, {"tags": "sky"})
    command(
        "export_collection", "--format=csv", "--output", tmp_path / "a.csv", "--filter=tag=sea", "--since=2020-01-01"
    )

    assert downloaded(format="csv", since="2020-01-01") == (tmp_path / "a.csv").read_bytes()
    with ZipFile(io.BytesIO(downloaded(format="iiif", base_url="https://example.org", since="2020-01-01"))) as archive:
        assert len(archive.namelist()) == 4
    refused = cleo.client.post(reverse("exchange:exports"), {"format": "iiif", "base_url": "our site"}).content.decode()
    assert "must look like https://" in refused
    assert 'value="our site"' in refused


def test_an_upload_that_storage_has_lost_is_asked_for_again(cleo, tmp_path):
    run = previewed(cleo, sheet=sheet(tmp_path / "a.csv", [{"id": "1", "title": "A"}]))
    default_storage.delete(run.stored_name("a.csv"))
    post(cleo, "confirm_import", run)
    assert "a.csv is no longer here" in page(cleo, run)


def test_a_sheet_that_comes_alone_says_which_rows_lack_a_picture_and_blames_no_file(cleo, tmp_path):
    shown = page(cleo, previewed(cleo, sheet=sheet(tmp_path / "a.csv", [{"id": "1", "file": "a.png"}])))
    assert ("without a picture" in shown, "no such file" in shown) == (True, False)


def test_an_import_that_failed_halfway_says_how_far_it_got(cleo, tmp_path, monkeypatch):
    def break_off(source, **options):
        source.records = source.records[:2]
        importer.import_records(source, **options)
        raise OSError("The cable is out")

    run = previewed(cleo, sheet=sheet(tmp_path / "a.csv", [{"id": n, "title": "A"} for n in range(5)]))
    monkeypatch.setattr(imports, "import_records", break_off)
    post(cleo, "confirm_import", run)
    assert "It did not finish. OSError: The cable is out" in page(cleo, run)
    assert "It got through 2 records." in page(cleo, run)


def test_a_stopped_preview_is_tried_again_without_another_upload(cleo, tmp_path):
    upload(cleo, sheet=sheet(tmp_path / "a.csv", [{"id": "1", "title": "Dawn"}]))
    cancel(jobs=Job.objects.all())
    run = Import.objects.get()
    cleo.client.post(re.search('action="([^"]+)".*Try again', page(cleo, run))[1])
    work()
    assert "1 · Dawn" in page(cleo, run)


def test_a_stopped_export_is_offered_again_with_its_filters(cleo, tmp_path):
    import_rows(tmp_path, {"tags": "sea"}, {"tags": "sky"})
    cleo.client.post(reverse("exchange:exports") + "?tag=sea", {"format": "csv"})
    cancel(jobs=Job.objects.all())
    offered = cleo.client.post(reverse("exchange:discard_export", args=[Export.objects.get().pk]), follow=True)
    assert "The one painting that your filters find." in offered.text
