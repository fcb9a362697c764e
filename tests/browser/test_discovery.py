from playwright.sync_api import expect

from tests.browser.accessibility import faults_of
from tests.helpers import eventually, sheet
from tests.ml.tags.paper.scenes import description, scene


def test_discover_approve_merge_and_undo(home, tmp_path, join):
    rows = []
    for number in range(16):
        shown, picture, _vector = scene(number)
        picture.save(tmp_path / f"{number}.png")
        tags = ["study", "studies", "studies", ""][number % 4]
        rows.append({"id": number, "file": f"{number}.png", "description": description(number, shown), "tags": tags})
    boats = sum("boat" in row["description"] for row in rows)
    site = home.serve_with_worker(sheet(tmp_path / "works.csv", rows))
    eventually(lambda: home.query("select count(*) from suggestions_suggestions") == [(16,)])
    page = join(site.first_admin_link)

    page.goto(f"{site.url}/discovery/")
    page.get_by_role("button", name="Find candidate tags").click()
    boat, gift = (page.get_by_role("form", name=name, exact=True) for name in ("boat", "gift"))
    expect(boat.locator("blockquote").first).to_have_text("There is a boat in it.")
    assert faults_of(page) == []
    gift.get_by_role("button", name="Dismiss").click()
    expect(gift).to_contain_text("was dismissed")
    gift.get_by_role("button", name="Undo").click()
    expect(gift.get_by_role("button", name="Approve")).to_be_visible()
    expect(gift.locator(".actions")).to_be_focused()  # a moment later, and it would take the next key
    boat.get_by_label("Label for").fill("sailing boat")
    page.keyboard.press("Enter")
    expect(boat).to_contain_text(f"“sailing boat” is in the vocabulary, and awaits review on {boats} paintings.")
    boat.get_by_role("link", name="Review them").click()
    expect(page.get_by_role("heading", level=1)).to_contain_text("sailing boat")
    expect(page.locator(".card").first).to_be_visible()
    page.goto(f"{site.url}/review/{next(row['id'] for row in rows if 'boat' in row['description']) + 1}/")
    expect(page.locator(".tag-choice", has_text="sailing boat")).to_contain_text("There is a boat in it.")

    def tags_in_use():
        return home.query("select distinct label from collection_tag t join collection_paintingtag on tag_id = t.id")

    page.goto(f"{site.url}/discovery/merges/")
    page.get_by_role("button", name="Find tags to merge").click()
    pair = page.get_by_role("form", name="studies")
    expect(pair.locator("img")).to_have_count(6)
    assert faults_of(page) == []
    pair.get_by_role("radio", name="study").check()
    pair.get_by_role("button", name="Merge").click()
    expect(pair).to_contain_text("studies → study")
    assert tags_in_use() == [("study",)]
    pair.get_by_role("button", name="Undo").click()
    expect(pair.get_by_role("link", name="8 paintings")).to_be_visible()
    assert sorted(tags_in_use()) == [("studies",), ("study",)]
