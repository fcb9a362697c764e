import io

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.urls import reverse
from PIL import Image

from annotations.collection.images import original_name
from annotations.collection.models import Painting
from annotations.jobs.models import Job
from annotations.jobs.runner import Runner
from annotations.suggestions.pipeline import PICTURES_AT_ONCE
from tests.helpers import command, import_rows, picture, run_jobs


def body(response):
    assert response.status_code == 200
    return b"".join(response.streaming_content)


def test_the_original_comes_back_byte_for_byte(cleo, tmp_path):
    path = picture(tmp_path / 'Étude "1".tif')
    command("import_collection", path)
    response = cleo.client.get(reverse("images:original", args=[Painting.objects.get().image.sha256]))
    assert body(response) == path.read_bytes()
    assert response["Content-Disposition"] == "attachment; filename*=utf-8''%C3%89tude%20%221%22.tif"


def test_zoom_reaches_every_pixel_of_the_original(cleo, tmp_path):
    command("import_collection", picture(tmp_path / "large.png", size=(3000, 1500)))
    image = Painting.objects.get().image
    assert Image.open(io.BytesIO(body(cleo.client.get(image.display_url)))).size == (2000, 1000)

    Job.objects.all().delete()
    url = reverse("images:zoom", args=[image.sha256])
    for _poll in range(2):
        waiting = cleo.client.get(url)
        assert (waiting.status_code, waiting.json()) == (202, {"trouble": "No worker is running."})
    assert Job.objects.count() == 1

    run_jobs()

    zoom = cleo.client.get(url).json()["Image"]
    assert zoom["Size"] == {"Width": 3000, "Height": 1500}
    corner = Image.open(io.BytesIO(body(cleo.client.get(f"{zoom['Url']}12/2_1.jpg"))))
    assert corner.size == (3000 - 2 * zoom["TileSize"] + 1, 1500 - zoom["TileSize"] + 1)
    assert cleo.client.get(f"{zoom['Url']}12/3_1.jpg").status_code == 404


def test_tiles_are_cut_after_a_later_upload_and_before_an_earlier_import(cleo, tmp_path):
    paintings = import_rows(tmp_path, *({"colour": (number, 0, 0)} for number in range(PICTURES_AT_ONCE + 1)))
    cleo.client.get(reverse("images:zoom", args=[paintings[0].image.sha256]))
    (upload,) = import_rows(tmp_path, {"id": "upload", "colour": "teal"})
    first, second = (Runner().claim() for _job in range(2))
    assert (first.arguments, second.batch.kind) == ({"painting_ids": [upload.pk]}, "tiles")


def test_zooming_a_lost_or_damaged_original_says_so(cleo, tmp_path):
    command("import_collection", picture(tmp_path / "lost.png"))
    Job.objects.all().delete()
    image = Painting.objects.get().image
    url = reverse("images:zoom", args=[image.sha256])
    default_storage.delete(original_name(image))
    assert cleo.client.get(url).status_code == 404

    default_storage.save(original_name(image), ContentFile(b"no picture"))
    cleo.client.get(url)
    run_jobs()
    assert "The stored original cannot be read" in cleo.client.get(url).json()["trouble"]
