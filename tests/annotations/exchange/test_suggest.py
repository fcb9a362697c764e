import json

import pytest
from django.core.management import CommandError

from annotations.collection.models import Painting
from tests.helpers import command, import_rows, picture, run_jobs, sheet

pytestmark = pytest.mark.usefixtures("with_encoder")


def suggest(path, *options):
    return [json.loads(line) for line in command("suggest", path, "--json", *options).splitlines()]


def test_one_line_for_each_row_in_order_and_no_painting_stored(tmp_path):
    picture(tmp_path / "in/a.png")
    lines = suggest(sheet(tmp_path / "a.csv", [{"file": "gone.png"}, {"file": "IN\\a.png"}]))

    assert lines[0] == {"file": "gone.png", "error": "the file cannot be opened (No such file or directory)"}
    assert lines[1].keys() == {"file", "titles", "tags"}
    assert lines[1]["file"] == "IN\\a.png"
    for name, keys, count in (("titles", {"text", "score"}, 5), ("tags", {"label", "score", "suggested"}, 20)):
        assert [item.keys() for item in lines[1][name]] == [keys] * count
        scores = [item["score"] for item in lines[1][name]]
        assert scores == sorted(scores, reverse=True)
    assert not Painting.objects.exists()


def test_a_sheets_titles_descriptions_and_tags_change_nothing(tmp_path):
    picture(tmp_path / "a.png")
    told = {"file": "a.png", "title": "The Answer", "description": "A zither.", "tags": "zither"}
    assert suggest(sheet(tmp_path / "told.csv", [told])) == suggest(sheet(tmp_path / "bare.csv", [{"file": "a.png"}]))


def test_it_agrees_with_the_worker_and_knows_the_collections_tags(tmp_path):
    (painting,) = import_rows(tmp_path, {"colour": "teal", "tags": "Hanseatic trade"})
    run_jobs()
    (line,) = suggest(tmp_path / "p0.png", "--all-tags")
    assert line["titles"] == [{"text": t["text"], "score": t["score"]} for t in painting.suggestions.titles]
    assert line["tags"][:20] == painting.suggestions.tags
    assert "Hanseatic trade" in [tag["label"] for tag in line["tags"]]


def test_it_fails_when_nothing_can_be_read(tmp_path):
    (tmp_path / "a.jpg").touch()
    with pytest.raises(CommandError, match="No picture could be read"):
        suggest(tmp_path)
