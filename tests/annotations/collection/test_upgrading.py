from importlib import import_module

from django.apps import apps

from annotations.collection.models import SearchEntry
from tests.helpers import import_rows


def test_the_words_of_tags_leave_the_search_text_of_an_earlier_release(db, tmp_path):
    import_rows(tmp_path, {"title": "By the sea", "artist": "Monet", "tags": "sea|Île", "date": "1870"})
    fresh = SearchEntry.objects.values("text", "tags").get()
    SearchEntry.objects.update(text=" by the sea | p0 | monet | sea | ile | 1870 |", tags="")
    import_module("annotations.collection.migrations.0003_tags_apart_in_search").move_tags_out_of_the_text(apps, None)
    assert SearchEntry.objects.values("text", "tags").get() == fresh
