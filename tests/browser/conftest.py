import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import PASSWORD

expect.set_options(timeout=30_000)


# Not for the whole session: while Playwright's event loop runs, Django refuses to query.
@pytest.fixture(scope="module")
def browser():
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("Chromium was not found: install it, or name it in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def join(browser):
    """Follows a one-time link in a fresh browser. Script errors and policy violations fail the test."""
    contexts, errors = [], []

    def join(link, name="ada", **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1400, "height": 900}, **options}))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))
        page.goto(link)
        page.get_by_label("User name").fill(name)
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password confirmation").fill(PASSWORD)
        page.get_by_role("button", name="Save and sign in").click()
        page.wait_for_url("**/paintings/")
        return page

    yield join
    for context in contexts:
        context.close()
    assert errors == []
