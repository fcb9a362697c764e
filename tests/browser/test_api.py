from playwright.sync_api import expect

from tests.browser.accessibility import faults_of


def test_a_new_token_works_in_the_explorer_which_calls_no_other_host(home, join):
    site = home.serve()
    page = join(site.first_admin_link)
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.goto(f"{site.url}/tokens/")
    page.get_by_label("What is it for?").fill("Trying it out")
    page.get_by_role("button", name="Make a token").click()
    token = page.get_by_label("Copy your new token").input_value()

    page.get_by_role("link", name="Explore the API").click()
    page.get_by_role("button", name="Authorize").click()
    page.locator(".modal-ux input").fill(token)
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    page.get_by_text("model_versions").click()
    page.get_by_text("List the model versions").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()

    expect(page.locator(".live-responses-table")).to_contain_text('"name": "starter"')
    assert [url for url in requested if not url.startswith((site.url, "data:"))] == []
    assert faults_of(page) == []
