import re

import pytest
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotations.collection.models import Artist, Change, Image, Painting, Tag
from annotations.collection.services import edit_painting
from tests.helpers import import_rows, run_jobs


def urls(painting):
    return [
        *(reverse(f"review:{name}") for name in ("gallery", "tags", "artists", "changes")),
        *(reverse(f"review:{name}", args=[painting.pk]) for name in ("painting", "edit", "similar", "decide")),
        reverse("review:tag", args=[Tag.objects.earliest("pk").pk]),
        reverse("review:by_tag", query={"tag": Tag.objects.earliest("pk").label}),
        *(
            reverse("review:change", args=[change(Change.objects.all(), key=lambda c: c.pk).pk])
            for change in (min, max)
        ),
    ]


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({}, "cba"),
        ({"artist": "Manet"}, "b"),
        ({"artist": "manet"}, "ba"),
        ({"tag": "SEA"}, "ba"),
        ({"tag": "sk"}, "b"),
        ({"tag": "unknown"}, ""),
        ({"style": "Realism", "tag": "sea"}, "a"),
        ({"show": "untitled"}, "c"),
        ({"show": "untagged"}, "c"),
        ({"show": "with_picture"}, "a"),
        ({"show": "no_picture"}, "cb"),
        ({"show": "restricted"}, "b"),
        ({"show": "reviewed"}, ""),
        ({"order": "title"}, "bac"),
        ({"order": "artist"}, "abc"),
        ({"page": "99"}, "cba"),
    ],
)
def test_gallery_filters(cleo, tmp_path, filters, expected):
    import_rows(
        tmp_path,
        {"id": "a", "title": "Zebra", "artist": "Édouard Manet", "style": "Realism", "tags": "sea", "colour": "red"},
        {"id": "b", "title": "Été", "artist": "Manet", "tags": "sea|sky", "restricted": "yes"},
        {"id": "c", "date": "1900"},
    )
    page = cleo.client.get(reverse("review:gallery"), filters).context["page"]
    assert "".join(painting.museum_id for painting in page) == expected


@given(st.text(st.characters(exclude_categories=["Cs"])))
def test_no_typed_text_breaks_a_page(cleo, text):
    query = dict.fromkeys(["q", "artist", "tag", "style", "show", "order", "page", "change"], text)
    pages = [reverse(f"review:{name}") for name in ("gallery", "tags", "artists", "by_tag")]
    for url in (*pages, reverse("review:complete", args=["artist"])):
        assert cleo.client.get(url, query, follow=True).status_code == 200


def test_markup_stays_text_on_every_page(cleo, with_encoder, tmp_path):
    markup = '"><blink>&'
    columns = ["title", "alternative_titles", "artist", "date", "style", "tags", "description", "rights", markup]
    row = dict.fromkeys(columns, markup)
    painting, _other = import_rows(tmp_path, row | {"colour": "red"}, row | {"colour": "blue", "tags": ""})
    edit_painting(by=cleo, painting_id=painting.pk, version=1, values={"medium": markup})
    run_jobs()
    for url in urls(painting):
        page = cleo.client.get(url).content.decode()
        assert "&lt;blink&gt;" in page, url
        assert "<blink>" not in page, url


def test_artists_are_merged_and_the_merge_undone_from_their_page(cleo, tmp_path):
    import_rows(tmp_path, {"artist": "claude monet"}, {"artist": "MONET, Claude"})
    url = reverse("review:artists")
    assert b"One artist may be spelt in several ways" in cleo.client.get(url).content
    assert b"Tick the spellings" in cleo.client.post(url, {"name": "Claude Monet"}).content

    data = {"artists": list(Artist.objects.values_list("pk", flat=True)), "name": "Claude Monet"}
    merged = cleo.client.post(url, data, follow=True)

    assert [(artist.name, artist.painting_count) for artist in merged.context["page"]] == [("Claude Monet", 2)]
    cleo.client.post(reverse("review:undo_change", args=[merged.context["change"].pk]))
    assert len(cleo.client.get(url).context["page"]) == 2


def test_the_addresses_that_models_spell_out_are_the_routes():
    painting = Painting(pk=12_345, image=Image(sha256="0" * 64))
    assert painting.get_absolute_url() == reverse("review:painting", args=[painting.pk])
    for rendition in ("thumbnail", "display"):
        route = reverse("images:rendition", args=[painting.image.sha256, rendition])
        assert getattr(painting.image, f"{rendition}_url") == route


def test_the_style_menu_lists_each_style_once_as_text(cleo, tmp_path):
    import_rows(tmp_path, {"style": 'b"><i>'}, {"style": "a"}, {"style": "a"}, {"title": "None"})
    page = cleo.client.get(reverse("review:gallery"), {"style": "a"}).text
    options = re.findall(r"<option.*?</option>", re.search(r'<select[^>]*name="style".*?</select>', page)[0])
    assert options == [
        '<option value="">Any</option>',
        '<option value="a" selected>a</option>',
        '<option value="b&quot;&gt;&lt;i&gt;">b&quot;&gt;&lt;i&gt;</option>',
    ]
