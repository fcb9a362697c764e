import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotations.collection.models import Artist, Painting
from tests.helpers import form_values, import_rows, picture, tags_of, titles_of


@pytest.fixture
def painting(db, tmp_path):
    row = {
        "colour": "red",
        "title": "Dawn",
        "alternative_titles": "Morning",
        "artist": "Anon",
        "date": "1600",
        "tags": "sea|Blake, William",
        "description": "One.\r\n\r\nTwo.",
        "restricted": "yes",
    }
    return import_rows(tmp_path, row)[0]


def open_editor(user, painting):
    return form_values(user.client.get(reverse("review:edit", args=[painting.pk])))


def save(user, painting, form, **typed):
    return user.client.post(reverse("review:edit", args=[painting.pk]), form | typed)


def test_saving_an_untouched_form_changes_nothing(cleo, painting):
    assert save(cleo, painting, open_editor(cleo, painting)).status_code == 302
    assert painting.revisions.count() == 1


def test_an_edit_shows_in_the_history_and_is_undone_there(cleo, painting):
    save(
        cleo,
        painting,
        open_editor(cleo, painting),
        alternative_titles="Day",
        artist="Rubens",
        tags=["sea", "boat"],
        restricted=[],
    )
    page = cleo.client.get(painting.get_absolute_url()).content.decode()
    for shown in ("<del>Anon</del> <ins>Rubens</ins>", "<del>Blake, William</del> <ins>boat</ins>", "<ins>no</ins>"):
        assert shown in page
    assert "<del>Morning</del> <ins>Day</ins>" in page

    cleo.client.post(reverse("review:undo_revision", args=[painting.revisions.latest("pk").pk]))

    painting.refresh_from_db()
    assert (painting.artist.name, tags_of(painting), painting.restricted) == ("Anon", ["Blake, William", "sea"], True)


def test_a_stale_edit_keeps_the_typed_text_and_then_both_peoples_work(cleo, carl, painting):
    stale = open_editor(cleo, painting)
    save(carl, painting, stale, date="c. 1605", title="Daybreak", tags=["sea", "his"], restricted=[])

    conflict = save(cleo, painting, stale, title="Sunrise", description="Long\r\nwork", tags=[*stale["tags"], "hers"])

    assert conflict.status_code == 409
    assert "carl changed “Daybreak”" in conflict.content.decode()
    assert b"<dd>c. 1605</dd>" in conflict.content
    assert titles_of(painting) == ["Daybreak", "Morning"]
    save(cleo, painting, form_values(conflict))
    assert titles_of(painting) == ["Sunrise", "Morning"]
    assert (painting.date, painting.description, painting.restricted) == ("c. 1605", "Long\nwork", False)
    assert tags_of(painting) == ["hers", "his", "sea"]


def test_a_refused_edit_keeps_the_typed_text(cleo, painting, tmp_path):
    import_rows(tmp_path, {"id": "taken", "title": "Other"})
    page = save(cleo, painting, open_editor(cleo, painting), museum_id="taken", medium="Oil", artist="New")
    assert "already belongs to “Other”" in page.content.decode()
    assert form_values(page)["medium"] == ["Oil"]
    assert not Artist.objects.filter(name="New").exists()


def test_a_deleted_painting_leaves_the_gallery_and_comes_back(cleo, painting):
    def gallery(**filters):
        return list(cleo.client.get(reverse("review:gallery"), filters).context["page"])

    cleo.client.post(reverse("review:delete", args=[painting.pk]))
    assert (gallery(), gallery(q="dawn"), gallery(show="deleted")) == ([], [], [painting])
    cleo.client.post(reverse("review:restore", args=[painting.pk]))
    assert (gallery(), gallery(show="deleted")) == ([painting], [])


def test_a_picture_is_replaced_only_by_one_that_can_be_read(cleo, painting, tmp_path):
    def replace(content):
        data = {"picture": SimpleUploadedFile("new.png", content)}
        page = cleo.client.post(reverse("review:replace_image", args=[painting.pk]), data, follow=True)
        return page.content.decode(), Painting.objects.get().image.width

    page, width = replace(b"")
    assert "new.png was not used: the file is empty" in page
    assert width == 64
    assert replace(picture(tmp_path / "new.png", size=(9, 9)).read_bytes())[1] == 9
