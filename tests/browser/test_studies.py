"""A study from its design to its statistics, with the real server, worker and browsers."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.accessibility import faults_of
from tests.helpers import eventually
from tests.small_museum import small_museum

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True, "color_scheme": "dark"}
LOOKING_MS = 400  # the same answer again, any sooner, is taken for a double tap


@pytest.fixture
def stranger(browser):
    contexts, errors = [], []

    def follow(link, **options):
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(link)
        return page

    yield follow
    for context in contexts:
        context.close()
    assert errors == []


def check(page):
    assert faults_of(page) == []


def look_at(page, number):
    expect(page.locator("#count")).to_have_text(f"{number} of 4")
    expect(page.locator("figure img")).to_be_visible()
    page.wait_for_timeout(LOOKING_MS)


def test_an_expert_on_a_phone_and_a_non_expert_rate_and_the_statistics_show_it(home, join, stranger, tmp_path):
    def stored():
        return home.query("SELECT score, comment FROM studies_rating ORDER BY id")

    site = home.serve(small_museum(tmp_path, train=0, test=6))
    admin = join(site.first_admin_link)
    admin.goto(f"{site.url}/studies/")
    admin.get_by_role("link", name="Design a study").click()
    admin.get_by_label("Name").fill("Spring")
    admin.get_by_label("From each group").fill("2")
    check(admin)
    admin.get_by_role("button", name="Save and preview").click()
    expect(admin.get_by_text("Waiting for a worker")).to_be_visible()
    home.succeeds("worker", "--until-idle")
    admin.get_by_role("button", name="Open the study").click()
    admin.get_by_role("link", name="Get the links").click()
    expect(admin.get_by_text("work only on this computer")).to_be_visible()
    check(admin)
    for_experts, for_others = (
        admin.get_by_label(panel, exact=True).input_value() for panel in ("Experts", "Non-experts")
    )

    phone, requests = stranger(for_experts, **PHONE), []
    phone.on("request", lambda request: requests.append((request.url, request.headers.get("referer"))))
    check(phone)
    with phone.expect_request("**/1.jpg"):  # the next picture is fetched ahead
        phone.get_by_role("button", name="I agree").tap()
    look_at(phone, 1)
    expect(phone.get_by_role("button", name="Cannot judge")).to_be_in_viewport(ratio=1)
    check(phone)
    phone.get_by_role("button", name="Fits poorly").evaluate("button => (button.click(), button.click())")
    look_at(phone, 2)
    assert eventually(stored) == [(2, "")]

    phone.context.set_offline(True)
    phone.get_by_role("button", name="Fits well").tap()
    expect(phone.get_by_role("alert")).to_contain_text("No connection")
    phone.context.set_offline(False)
    expect(phone.get_by_role("alert")).to_be_hidden()

    look_at(phone, 3)
    phone.route("**/2/", lambda route: route.abort())
    phone.get_by_role("button", name="Fits perfectly").tap()
    expect(phone.get_by_role("alert")).to_be_visible()
    phone.goto("about:blank")  # leaves with an answer unsent
    assert len(stored()) == 2
    phone.unroute("**/2/")
    phone.goto(for_experts)
    look_at(phone, 4)
    phone.get_by_role("button", name="Fits perfectly").tap()
    expect(phone.locator(".code")).to_have_text(re.compile("^[0-9A-F]{10}$"))
    assert not any("/rate/" in (referer or "") for _url, referer in requests)

    phone.get_by_role("link", name="Look over my answers").tap()
    phone.route("**/3/", lambda route: route.abort())
    phone.get_by_role("button", name="Fits well").tap()
    expect(phone.get_by_role("alert")).to_be_visible()
    phone.goto("about:blank")  # leaves with a change unsent, when the server has an answer to every title
    phone.unroute("**/3/")
    phone.goto(for_experts)
    assert eventually(lambda: stored()[-1] == (4, ""))

    desk = stranger(for_others)
    desk.get_by_role("button", name="I agree").click()
    for number, keys in (
        (1, ["5"]),
        (2, ["ArrowLeft"]),
        (1, ["c", *"No 4", "Enter", "1"]),
        (2, "2"),
        (3, "0"),
        (4, "3"),
    ):
        look_at(desk, number)
        for key in keys:
            desk.keyboard.press(key)
    expect(desk.get_by_role("heading", name="Thank you")).to_be_visible()
    assert stored() == [(2, ""), (4, ""), (5, ""), (4, ""), (1, "No 4"), (2, ""), (None, ""), (3, "")]

    admin.get_by_role("link", name="Statistics").click()
    expect(admin.get_by_text(re.compile("^Experts: 3.75 out of 5"))).to_be_visible()
    expect(admin.get_by_text(re.compile("^Non-experts: 2.00 out of 5"))).to_be_visible()
    admin.set_viewport_size(PHONE["viewport"])
    for section in ("By style group", "People and metrics", "Agreement", "Models compared", "Raters"):
        admin.get_by_role("link", name=section).click()
        admin.wait_for_load_state()
        expect(admin.get_by_text("Drawing the chart")).to_have_count(0)
        check(admin)

    admin.goto(f"{site.url}/studies/1/statistics/metrics/?metric=image_match")
    admin.locator("svg a[href^='/paintings/']").last.click()
    admin.wait_for_url("**/paintings/*/")

    phone.goto(f"{for_experts}?again")
    look_at(phone, 4)
    admin.goto(f"{site.url}/studies/1/links/")
    admin.get_by_role("button", name="Revoke").first.click()
    expect(admin.get_by_text("Revoked", exact=True)).to_be_visible()
    phone.get_by_role("button", name="Fits in part").tap()
    expect(phone.get_by_role("alert")).to_contain_text("This link no longer works")
    assert not phone.get_by_text("Sending your answers").is_visible()
    assert stored()[3] == (4, "")
    admin.get_by_role("button", name="Restore").click()
    expect(admin.get_by_text("Revoked", exact=True)).to_be_hidden()
    phone.get_by_role("link", name="Try again").tap()
    eventually(lambda: stored()[3] == (3, ""))

    desk.get_by_role("link", name="Look over my answers").click()
    desk.route("**/3/", lambda route: route.abort())
    desk.get_by_role("button", name="Fits well").click()
    desk.evaluate("localStorage.setItem('/rate/another/study/0/', '{}')")
    desk.get_by_role("link", name="Withdraw").click()
    desk.get_by_role("button", name="Withdraw and erase").click()
    expect(desk.get_by_role("heading", name="You have withdrawn")).to_be_visible()
    desk.wait_for_load_state()
    assert (len(stored()), desk.evaluate("Object.keys(localStorage)")) == (4, ["/rate/another/study/0/"])
