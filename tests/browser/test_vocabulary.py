from playwright.sync_api import expect

from tests.browser.accessibility import faults_of
from tests.helpers import picture, sheet


def test_a_tag_is_renamed_merged_and_the_merge_undone(home, tmp_path, join):
    rows = [{"id": n, "tags": tags, "file": f"{n}.png"} for n, tags in enumerate(["ships", "ships|boat", "boat"])]
    for row in rows:
        picture(tmp_path / row["file"], (row["id"] * 100, 90, 40))
    site = home.serve_with_worker(sheet(tmp_path / "works.csv", rows))
    page = join(site.first_admin_link)
    counts = page.locator(".vocabulary tbody td:nth-child(2)")

    page.goto(f"{site.url}/tags/")
    page.get_by_role("link", name="Edit ships").click()
    page.get_by_label("Label").fill("ship")
    page.get_by_role("button", name="Save").click()
    page.get_by_label("boat").check()
    page.get_by_label("ship", exact=True).check()
    page.get_by_role("button", name="Compare and merge").click()
    expect(page.locator(".compared img")).to_have_count(4)
    assert faults_of(page) == []
    page.get_by_role("radio", name="ship").check()
    page.get_by_role("button", name="Merge into").click()
    expect(counts).to_have_text(["3"])
    expect(page.locator(".vocabulary .help")).to_have_text("ships; boat")

    page.get_by_role("button", name="Undo").click()
    expect(counts).to_have_text(["2", "2"])
    expect(page.locator(".vocabulary .help")).to_have_text("ships")
