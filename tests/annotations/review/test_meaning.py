import csv
import errno
import io
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotations.collection.models import Painting
from annotations.collection.services import set_deleted
from annotations.suggestions import embeddings, index, meaning, ranking
from annotations.suggestions.meaning import read_query, wait_for_model
from ml.hub import ModelUnavailable
from ml.vectors import unit
from tests.annotations.api.calling import Caller
from tests.helpers import eventually, import_rows, run_jobs

pytestmark = pytest.mark.usefixtures("with_encoder")

STORM = "буря на море"


def place(paintings, query):
    """Gives them embeddings that are ever less like the query."""
    aside = unit(np.roll(query, 1) - (np.roll(query, 1) @ query) * query)
    angles = np.linspace(0, 2, len(paintings))
    embeddings.save_image_vectors(
        {each.image_id: np.cos(a) * query + np.sin(a) * aside for each, a in zip(paintings, angles, strict=True)}
    )


@pytest.fixture
def closest_first(tmp_path):
    *paintings, _without_picture = import_rows(
        tmp_path,
        {"colour": "red", "title": "Calm", "artist": "Monet"},
        {"colour": "blue", "title": "Beach", "artist": "Turner"},
        {"colour": "green", "title": "Wreck", "artist": "Monet"},
        {"colour": "teal", "title": "Apples", "artist": "Turner"},
        {"title": STORM},
    )
    paintings = [paintings[n] for n in (2, 0, 3, 1)]
    wait_for_model()
    place(paintings, read_query(STORM).vector)
    return paintings


def gallery(user, **query):
    return user.client.get(reverse("review:gallery"), query)


def found(user, **query):
    return [painting.title for painting in gallery(user, meaning=STORM, **query).context["page"]]


def test_the_closest_come_first_of_those_that_the_other_filters_find(cleo, closest_first):
    assert found(cleo) == ["Wreck", "Calm", "Apples", "Beach"]
    assert found(cleo, artist="Turner", top=1) == ["Apples"]
    assert found(cleo, q="monet") == ["Wreck", "Calm"]
    assert found(cleo, top=3, order="title") == ["Apples", "Calm", "Wreck"]
    assert b"only paintings with a picture" in gallery(cleo, meaning=STORM, show="no_picture").content

    set_deleted(by=cleo, painting_id=closest_first[0].pk, deleted=True)
    assert found(cleo, top=2) == ["Calm", "Apples"]
    assert found(cleo, show="deleted") == ["Wreck"]


@pytest.mark.parametrize("rows_that_fit", [None, 0, 2])
def test_ranking_goes_on_when_the_disk_is_full(cleo, closest_first, monkeypatch, rows_that_fit):
    full = OSError(errno.ENOSPC, "No space left on device")

    class OnSmallDisk(io.BytesIO):
        def __init__(self, dir):
            if rows_that_fit is None:
                raise full

        def flush(self):
            if self.tell() > rows_that_fit * len(read_query(STORM).vector):
                raise full

    monkeypatch.setattr(index, "TemporaryFile", OnSmallDisk)
    monkeypatch.setattr(index, "ROWS_AT_ONCE", 1)
    for _search in range(2):
        assert gallery(cleo, meaning=STORM).status_code == 200
        assert found(cleo) == ["Wreck", "Calm", "Apples", "Beach"]


def test_the_api_pages_through_the_ranking(cleo, closest_first):
    answer = Caller.of(cleo).get("paintings/", meaning=STORM, top=3, page_size=2, page=2)
    assert (answer["count"], [each["title"] for each in answer["results"]]) == (3, ["Apples"])
    assert answer["meaning"] == {"is_ready": True, "trouble": ""}


def test_an_export_holds_what_the_gallery_showed_though_its_worker_has_no_model_yet(cleo, closest_first):
    caller = Caller.of(cleo)
    export = caller("POST", "exports/", {"format": "csv", "filters": {"meaning": STORM, "top": 2}})
    meaning._attempt_at.cache_clear()
    run_jobs()
    text = b"".join(caller.send("GET", f"exports/{export['id']}/file/").streaming_content).decode("utf-8-sig")
    assert sorted(row["title"] for row in csv.DictReader(io.StringIO(text))) == ["Calm", "Wreck"]


def test_words_stand_in_until_the_model_is_ready(cleo, closest_first, monkeypatch):
    arrived, find = threading.Event(), meaning.model_folder

    def download(name, progress):
        progress("Downloading", 40, 1500)
        arrived.wait(60)
        return find(name)

    monkeypatch.setattr(meaning, "model_folder", download)
    meaning._attempt_at.cache_clear()
    assert found(cleo) == [STORM]
    page = gallery(cleo, meaning=STORM).text
    assert "getting ready" in page
    assert "Export these" not in page
    eventually(lambda: "40 of 1,500 MB" in cleo.client.get(reverse("review:meaning"), {"meaning": STORM}).text)
    assert cleo.client.get(reverse("exchange:exports"), {"meaning": STORM}).url.startswith("/paintings/?meaning=")
    assert Caller.of(cleo).get("paintings/", meaning=STORM)["meaning"] == {"is_ready": False, "trouble": ""}

    arrived.set()
    wait_for_model()
    assert cleo.client.get(reverse("review:meaning"), {"meaning": STORM})["HX-Refresh"] == "true"
    assert found(cleo)[0] == "Wreck"


def test_a_model_that_cannot_load_says_why_and_is_tried_again(cleo, settings, tmp_path, tiny_encoder, monkeypatch):
    import_rows(tmp_path, {"title": "Storm"})
    settings.ENCODER = str(shutil.copytree(tiny_encoder, tmp_path / "model", ignore=lambda *_: ["config.json"]))
    with pytest.raises(ModelUnavailable):
        wait_for_model()
    page = gallery(cleo, meaning="storm")
    assert "is damaged, incomplete" in page.text
    assert len(page.context["page"]) == 1
    assert "is damaged, incomplete" in Caller.of(cleo).get("paintings/", meaning="storm")["meaning"]["trouble"]

    shutil.copy(tiny_encoder / "config.json", settings.ENCODER)
    assert read_query("storm").trouble
    monkeypatch.setattr(meaning, "RETRY_SECONDS", 0)
    wait_for_model()
    assert read_query("storm").is_ready


def test_other_pages_load_no_model_and_a_fruitless_search_offers_it(cleo, tmp_path):
    import_rows(tmp_path, {"title": "Calm", "artist": "Monet"})
    assert 'href="?artist=Monet&amp;meaning=wild+sea"' in gallery(cleo, q="wild sea", artist="Monet").text
    assert gallery(cleo, meaning=" ").context["page"].paginator.count == 1
    assert "at most 300 characters" in gallery(cleo, meaning="sea " * 5000).text
    assert "meaning" in Caller.of(cleo).fails(400, "GET", "paintings/", query_params={"meaning": "s" * 301})["fields"]
    assert meaning._attempt_at.cache_info().currsize == 0


def test_searches_at_once_each_get_their_own_answer():
    wait_for_model()
    queries = [f"{number} ships" for number in range(16)]
    with ThreadPoolExecutor(8) as threads:
        together = [reading.vector for reading in threads.map(read_query, queries)]
    meaning._attempt_at.cache_clear()
    wait_for_model()
    assert np.allclose(together, [read_query(query).vector for query in queries], atol=1e-3)


def test_a_ranking_is_searched_as_deep_as_a_filter_needs(tmp_path, monkeypatch):
    paintings = import_rows(tmp_path, *({"colour": (number, 0, 0)} for number in range(40)))[::-1]
    query = unit(np.arange(32.0) - 9)
    place(paintings[:-3], query)
    monkeypatch.setattr(ranking, "FEW_PAINTINGS", 5)

    @given(st.sets(st.sampled_from(paintings)), st.integers(1, 12))
    def check(wanted, count):
        chosen = Painting.objects.filter(pk__in=[each.pk for each in wanted])
        found = ranking.as_ranked(Painting.objects.all(), ranking.closest_to(query, chosen, count))
        assert list(found) == [each for each in paintings[:-3] if each in wanted][:count]

    check()
