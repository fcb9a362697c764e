from playwright.sync_api import expect

from tests.browser.accessibility import faults_of
from tests.helpers import sheet
from tests.small_museum import patterned


def test_a_cataloger_searches_by_meaning_and_deletes_a_duplicate(home, tmp_path, join):
    works = {"Harbour": (1, (320, 240)), "Harbour, small": (1, (128, 96)), "Orchard": (2, (320, 240))}
    rows = [
        {"id": n, "title": title, "file": patterned(tmp_path / f"{n}.png", seed, size=size).name}
        for n, (title, (seed, size)) in enumerate(works.items())
    ]
    home.succeeds("import_collection", sheet(tmp_path / "works.csv", rows))
    site = home.serve()
    page = join(site.first_admin_link)

    page.get_by_role("link", name="Duplicates").click()
    expect(page.get_by_text("No worker is running")).to_be_visible()
    home.fork("worker")
    expect(page.locator(".group cite")).to_have_text(["Harbour", "Harbour, small"])  # with no reload by hand
    assert faults_of(page) == []
    page.get_by_role("button", name="They are different works").click()
    expect(page.locator(".group")).to_have_count(0)
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Delete this one").last.click()
    expect(page.locator(".group")).to_have_count(0)

    page.get_by_role("link", name="Gallery", exact=True).click()
    page.get_by_label("Search", exact=True).fill("storm at sea")
    page.get_by_role("button", name="Find").click()
    page.get_by_role("link", name="Search by meaning for “storm at sea”").click()
    expect(page.get_by_text("The pictures closest to “storm at sea”")).to_be_visible()
    assert sorted(page.locator(".wall cite").all_inner_texts()) == ["Harbour", "Orchard"]
    assert faults_of(page) == []
