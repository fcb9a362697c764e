import io

from django.urls import reverse
from PIL import Image

from annotations.collection.models import Painting
from tests.helpers import command, picture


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

    zoom = cleo.client.get(reverse("images:zoom", args=[image.sha256])).json()["Image"]

    assert zoom["Size"] == {"Width": 3000, "Height": 1500}
    corner = Image.open(io.BytesIO(body(cleo.client.get(f"{zoom['Url']}12/2_1.jpg"))))
    assert corner.size == (3000 - 2 * zoom["TileSize"] + 1, 1500 - zoom["TileSize"] + 1)
    assert cleo.client.get(f"{zoom['Url']}12/3_1.jpg").status_code == 404
