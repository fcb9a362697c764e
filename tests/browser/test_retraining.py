from playwright.sync_api import expect

from tests.browser.accessibility import faults_of
from tests.helpers import eventually
from tests.small_museum import small_museum

TRAINING_MS = 180_000


def test_decide_retrain_compare_promote_and_roll_back(home, tmp_path, join):
    def suggested_by(version):
        query = "SELECT DISTINCT titles_version FROM suggestions_suggestions"
        eventually(lambda: home.query(query) == [(version,)])
        page.goto(f"{site.url}/review/75/")
        return page.locator("[name=picked_title] + cite").all_inner_texts()

    site = home.serve_with_worker(small_museum(tmp_path))
    page = join(site.first_admin_link)
    eventually(lambda: home.query("SELECT COUNT(*) FROM suggestions_suggestions") == [(75,)])
    before = suggested_by("starter")
    page.goto(f"{site.url}/review/1/")
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    page.wait_for_url("**/review/2/")

    page.get_by_role("link", name="Models", exact=True).click()
    titles = page.get_by_role("region", name="Titles", exact=True)
    expect(titles).to_contain_text("Decided so far: 1 accepted")
    titles.get_by_role("link", name="Retrain", exact=True).click()
    faults = faults_of(page)
    page.get_by_role("button", name="Retrain").click()
    trained = titles.get_by_role("link", name="titles-1")
    expect(titles.get_by_text("Training titles-1").or_(trained).first).to_be_visible()  # it may be over already
    trained.click(timeout=TRAINING_MS)
    expect(page.locator(".lead")).to_contain_text("above starter")
    expect(page.locator("svg.chart")).to_have_count(3)
    page.set_viewport_size({"width": 360, "height": 800})
    faults += faults_of(page)
    page.get_by_role("button", name="Make it live").click()
    faults += faults_of(page)
    page.set_viewport_size({"width": 1400, "height": 900})

    after = suggested_by("titles-1")
    assert after != before
    page.keyboard.press("w")
    expect(page.locator("#heat-map img")).to_be_visible()
    page.keyboard.press("n")
    expect(page.get_by_label("In the manner of")).to_be_focused()
    page.keyboard.type("painter 1\n")
    expect(page.get_by_text("In the manner of Painter 1")).to_be_visible()
    assert faults + faults_of(page) == []

    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("link", name="Models", exact=True).click()
    page.get_by_role("button", name="Roll back to starter").click()
    assert suggested_by("starter") == before
    assert home.query("SELECT outcome, model_version FROM suggestions_decision") == [("accepted", "starter")]
