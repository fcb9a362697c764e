import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import faults_of
from tests.helpers import eventually, picture, sheet


@pytest.fixture
def site(home, tmp_path):
    rows = [
        {"id": n, "title": f"Work {n}", "artist": ["A. B", "B, A."][n % 2], "tags": "study", "file": f"{n}.png"}
        for n in range(1, 5)
    ]
    for row in rows:
        picture(tmp_path / row["file"], (row["id"] * 60, 90, 40), size=(2400, 1600))
    site = home.serve_with_worker(sheet(tmp_path / "works.csv", rows))
    eventually(lambda: home.query("select count(*) from suggestions_suggestions") == [(4,)])
    return site


def press(page, *keys):
    page.wait_for_load_state()
    for key in keys:
        page.keyboard.press(key)


def test_review_by_keyboard_alone(site, join):
    page = join(site.first_admin_link)
    page.goto(f"{site.url}/review/")
    assert page.evaluate("document.getElementById('upcoming').naturalWidth") > 0
    title = page.locator("[name=picked_title]").nth(1).input_value()
    likely = page.locator("fieldset > ul .tag-choice > span").all_inner_texts()
    unlikely = page.locator("#more-tags .tag-choice > span").all_text_contents()

    press(page, "2", "e", *" (a sketch)", "Enter", "p", "Shift+A", "m")
    expect(page.locator(".tag-choice.current > span")).to_have_text(unlikely[0])
    press(page, "j", "m")
    expect(page.locator(".tag-choice.current > span")).to_have_text(likely[-1])
    press(page, "k", "m")
    expect(page.locator(".tag-choice.current:focus > span")).to_have_text(unlikely[0])
    press(page, "x", "j", "a", "t", *"usual sax", "Enter", "Escape", "Enter")
    page.wait_for_url("**/review/2/")
    press(page, "s")
    page.wait_for_url("**/review/3/")
    press(page, "u")
    page.wait_for_url("**/review/2/")
    press(page, "u")
    page.wait_for_url("**/review/1/")
    expect(page.get_by_role("heading", level=1)).to_have_text("Work 1")
    expect(page.get_by_label(f"Reject {unlikely[0]}", exact=True)).to_be_checked()
    press(page, "Enter")
    page.wait_for_url("**/review/2/")

    page.goto(f"{site.url}/paintings/1/")
    expect(page.get_by_role("heading", level=1)).to_have_text(f"{title} (a sketch)")
    tags = page.locator(".facts a[href*='?tag=']").all_inner_texts()
    assert set(tags) == {*likely, unlikely[2], "usual sax", "study"}


def test_slips_cost_nothing(site, join):
    page = join(site.first_admin_link)
    page.add_init_script("performance.now = () => 1")  # so that every key comes just after the page has loaded
    page.goto(f"{site.url}/review/")
    press(page, "Enter", "1")
    assert page.url.endswith("/review/1/")

    with page.expect_event("dialog") as warning:
        page.get_by_role("link", name="Full record").evaluate("link => setTimeout(() => link.click())")
    warning.value.dismiss()
    expect(page.get_by_label("Alternative title")).not_to_be_empty()


def test_a_colleague_gets_other_paintings_and_a_conflict_keeps_her_text(site, join):
    ada = join(site.first_admin_link)
    ada.goto(f"{site.url}/people/")
    ada.get_by_label("Who is it for?").fill("Cleo")
    ada.get_by_role("button", name="Make a link").click()
    cleo = join(ada.get_by_label("Send this link").input_value(), "cleo")
    for page in (ada, cleo):
        page.goto(f"{site.url}/review/")
    assert ada.url != cleo.url

    for page in (ada, cleo):
        page.goto(f"{site.url}/paintings/1/edit/")
    ada.get_by_label("Date").fill("c. 1615")
    with ada.expect_navigation():
        ada.get_by_role("button", name="Save").click()
    cleo.get_by_label("Description").fill("An hour's work.")
    cleo.get_by_role("button", name="Save").click()

    expect(cleo.get_by_role("alert")).to_contain_text("ada changed")
    expect(cleo.get_by_label("Description")).to_have_value("An hour's work.")
    expect(cleo.get_by_label("Date")).to_have_value("c. 1615")


def test_zoom_and_ticking_a_grid(site, join):
    page = join(site.first_admin_link)
    page.goto(f"{site.url}/paintings/1/")
    with page.expect_response(re.compile(r"/zoom/12/\d_\d\.jpg")) as full_size_tile:
        page.get_by_role("button", name="Zoom").click()
        page.get_by_role("button", name="Zoom in").click()
    assert full_size_tile.value.ok

    page.goto(f"{site.url}/tags/review/?tag=meadow")
    expect(page.get_by_role("checkbox").first).to_be_focused()
    press(page, "Space")
    page.locator(".card").nth(2).click(modifiers=["Shift"])
    page.get_by_role("button", name="Tag the ticked", exact=True).click()
    expect(page.locator(".card")).to_have_count(1)
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".card")).to_have_count(4)


def test_pages_are_accessible_and_fit_in_light_and_dark_and_on_a_phone(site, join):
    page = join(site.first_admin_link)
    paths = "paintings paintings/1 paintings/1/edit review tags tags/1 artists add history history/1 jobs people"
    urls = [f"{site.url}/{path}/" for path in [*paths.split(), "models/styles", "password", "sign-in", "nowhere"]]
    urls.append(f"{site.url}/tags/review/?tag=meadow")
    faults = []
    for scheme, width in (("light", 1400), ("dark", 360)):
        page.emulate_media(color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        for url in urls:
            page.goto(url)
            expect(page.get_by_text("Ranking the collection")).to_have_count(0)
            page.wait_for_load_state()
            faults += [(scheme, *fault) for fault in faults_of(page)]
    assert faults == []


def test_on_a_phone_every_link_and_filter_is_a_tap_away_and_the_painting_stays_in_view(site, join):
    page = join(site.first_admin_link, viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True)
    expect(page.get_by_label("Artist")).to_be_hidden()
    page.get_by_label("More filters").tap()
    page.get_by_label("Artist").fill("A. B")
    page.get_by_role("button", name="Find").tap()
    expect(page.locator(".card")).to_have_count(2)
    expect(page.get_by_label("Artist")).to_be_visible()

    page.get_by_role("button", name="More").tap()
    assert faults_of(page) == []
    page.get_by_role("link", name="People").tap()
    expect(page.get_by_role("heading", level=1)).to_have_text("People")

    page.get_by_role("link", name="Review").tap()
    page.get_by_label("Add a tag").tap()
    expect(page.get_by_role("img", name="Work 1")).to_be_in_viewport(ratio=0.99)
