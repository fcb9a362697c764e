"""Pages that wait for a worker, and reload themselves when it is done."""

import re

import pytest
from playwright.sync_api import expect

from tests.helpers import picture, sheet


@pytest.fixture
def waiting(home, join, tmp_path):
    rows = [{"id": 1, "file": picture(tmp_path / "1.png").name}]
    site = home.serve(sheet(tmp_path / "works.csv", rows))
    page = join(site.first_admin_link)
    page.goto(f"{site.url}/review/")
    expect(page.get_by_text("One painting is waiting for the worker")).to_be_visible()
    return page


def click_history(page):
    page.get_by_role("link", name="History").evaluate("link => setTimeout(() => link.click())")


def test_the_reload_does_not_cancel_a_click_that_is_on_its_way(waiting, home):
    held = []
    waiting.route("**/history/", lambda route: held.append(route))
    waiting.route("**/review/", lambda route: held.append(route), times=1)
    while not held:
        waiting.wait_for_timeout(100)
    home.succeeds("worker", "--until-idle")
    with waiting.expect_request("**/history/"):
        click_history(waiting)
    with waiting.expect_event("requestfinished", lambda request: request.url.endswith("/review/")) as poll:
        held[0].continue_()
    assert poll.value.response().headers["hx-refresh"] == "true"
    waiting.wait_for_timeout(300)  # in which the page would have begun to reload
    held[1].continue_()
    expect(waiting.get_by_role("heading", level=1)).to_have_text("History")


def test_after_a_click_that_led_nowhere_the_page_still_reloads(waiting, home):
    waiting.route("**/history/", lambda route: route.fulfill(status=204))  # as a download does
    with waiting.expect_response("**/history/"):
        click_history(waiting)
    home.succeeds("worker", "--until-idle")
    expect(waiting).to_have_url(re.compile("/review/1/$"))


def test_the_masthead_keeps_to_one_line_on_phones(home, join):
    page = join(home.serve().first_admin_link)
    heights = set()
    for width in (1400, 390, 384, 375, 368, 360):
        page.set_viewport_size({"width": width, "height": 640})
        heights.add(page.locator(".masthead").bounding_box()["height"])
    assert len(heights) == 1
