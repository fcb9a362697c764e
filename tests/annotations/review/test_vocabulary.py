import pytest
from django.urls import reverse

from annotations.collection.models import Tag
from tests.helpers import form_values, import_rows


def listed(user, **query):
    return [(tag.label, count) for tag, count in user.client.get(reverse("review:tags"), query).context["rows"]]


@pytest.fixture
def tags(db, tmp_path):
    import_rows(tmp_path, {"tags": "Zebra|école|ship", "colour": "red"}, {"tags": "ship", "colour": "blue"})
    return dict(Tag.objects.values_list("label", "pk"))


def test_tags_are_counted_found_and_sorted(cleo, tags):
    cleo.client.post(reverse("review:add_tag"), {"label": "fox", "synonyms": "vixen"})
    assert listed(cleo) == listed(cleo, order="?") == [("ship", 2), ("école", 1), ("Zebra", 1), ("fox", 0)]
    assert [label for label, _count in listed(cleo, order="label")] == ["école", "fox", "ship", "Zebra"]
    assert listed(cleo, order="fewest")[0] == listed(cleo, order="newest")[0] == ("fox", 0)
    assert listed(cleo, q="VIX") == [("fox", 0)]


def test_a_refused_tag_keeps_what_was_typed(cleo, tags):
    page = cleo.client.post(reverse("review:add_tag"), {"label": "boat", "synonyms": "Ship"})
    assert "already belongs to the tag “ship”" in page.content.decode()
    assert form_values(page)["synonyms"] == ["Ship"]


def test_only_a_tag_without_paintings_is_removed(cleo, tags):
    cleo.client.post(reverse("review:add_tag"), {"label": "fox"})
    for pk, is_removable in ((Tag.objects.get(label="fox").pk, True), (tags["ship"], False)):
        removing = reverse("review:remove_tag", args=[pk])
        assert (removing in cleo.client.get(reverse("review:tag", args=[pk])).content.decode()) == is_removable
        cleo.client.post(removing)
        assert Tag.objects.in_use().filter(pk=pk).exists() != is_removable


def test_tags_are_compared_by_their_pictures_and_a_stale_merge_is_refused(cleo, carl, tags):
    url = reverse("review:merge_tags")
    assert "no tag called “yak”" in cleo.client.get(url, {"tags": tags["Zebra"], "another": "yak"}).content.decode()
    page = cleo.client.get(url, {"tags": tags["Zebra"], "another": "SHIP"})
    assert [(tag.label, len(paintings)) for tag, _count, paintings in page.context["rows"]] == [
        ("ship", 2),
        ("Zebra", 1),
    ]

    merged = carl.client.post(url, form_values(page), follow=True)
    stale = cleo.client.post(url, form_values(page))

    assert "“Zebra” has been merged into “ship”" in stale.content.decode()
    assert listed(cleo) == [("ship", 2), ("école", 1)]
    assert "<ins>ship</ins>" in carl.client.get(reverse("review:change", args=[merged.context["change"].pk])).text
    assert cleo.client.get(reverse("review:tag", args=[tags["Zebra"]])).url == reverse(
        "review:tag", args=[tags["ship"]]
    )
