from axe_playwright_python.sync_playwright import Axe

WCAG = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"], "preload": False}


def faults_of(page):
    """What axe-core finds against WCAG 2.2 AA, and whether the page is wider than its window."""
    page.wait_for_load_state()
    violations = Axe().run(page, options=WCAG).response["violations"]
    faults = [(page.url, violation["id"], violation["nodes"][0]["html"]) for violation in violations]
    if page.evaluate("document.documentElement.scrollWidth") > page.viewport_size["width"]:
        faults.append((page.url, "too wide"))
    return faults
