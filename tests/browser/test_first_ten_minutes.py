"""Nothing stands in here: the real server, worker, encoder and browser."""

import base64
import re

from PIL import Image, ImageDraw
from playwright.sync_api import expect

from tests.processes import Home

FIRST_START_MS = 15 * 60 * 1000  # may download the model, and read the starter lexicon

DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, content] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(content), c => c.charCodeAt(0))], name));
    }
    document.dispatchEvent(new DragEvent("drop", {dataTransfer, cancelable: true}));
}"""


def sailing_boat(path):
    image = Image.new("RGB", (640, 480), (170, 210, 240))
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, 320, 640, 480), (30, 80, 150))
    draw.ellipse((500, 40, 580, 120), (250, 220, 80))
    draw.polygon([(190, 310), (450, 310), (410, 360), (230, 360)], (110, 60, 30))
    draw.line((320, 80, 320, 310), (70, 40, 20), 6)
    draw.polygon([(326, 90), (326, 295), (440, 295)], "white")
    draw.polygon([(314, 120), (314, 295), (215, 295)], "white")
    image.save(path)
    return path


def circles(path):
    image = Image.new("RGB", (480, 480), (240, 235, 220))
    for inset, colour in enumerate(["red", "gold", "navy", "black"], start=1):
        ImageDraw.Draw(image).ellipse((inset * 45, inset * 45, 480 - inset * 45, 480 - inset * 45), colour)
    image.save(path)
    return path


def test_from_upload_to_an_accepted_title_and_tag(join, tmp_path):
    def drop(*paths):
        page.evaluate(DROP, [[path.name, base64.b64encode(path.read_bytes()).decode()] for path in paths])

    (tmp_path / "broken.jpg").write_text("not a picture")
    with Home(tmp_path / "home") as home:
        site = home.start()
        page = join(site.first_admin_link)
        page.get_by_role("main").get_by_role("link", name="Add paintings").click()
        page.wait_for_load_state()
        drop(sailing_boat(tmp_path / "IMG_0001.jpg"), tmp_path / "broken.jpg")
        expect(page.get_by_text("2 of 2 read: 1 added, 0 here already, 1 not added.")).to_be_visible()
        expect(page.locator(".refused")).to_contain_text("not a JPEG")
        page.get_by_label("Drop pictures").set_input_files(circles(tmp_path / "IMG_0002.png"))
        expect(page.get_by_text("3 of 3 read: 2 added")).to_be_visible()

        page.get_by_role("link", name="Review suggestions").click()
        page.wait_for_url("**/review/1/", timeout=FIRST_START_MS)

        titles = page.locator(".title-choice cite").all_inner_texts()
        assert len(set(titles)) == 5
        assert re.search("sail|boat|yacht|sea", titles[0], re.IGNORECASE)
        tag = page.locator(".tag-choice > span").first.inner_text()
        assert re.search("sail|boat|ship|sea", tag)
        for key in ("1", "a", "Enter"):
            page.keyboard.press(key)
        page.wait_for_url("**/review/2/")

        page.goto(f"{site.url}/paintings/1/")
        expect(page.get_by_role("heading", level=1)).to_have_text(titles[0])
        expect(page.get_by_text("from the starter model, accepted by ada")).to_have_count(2)
        expect(page.get_by_role("link", name=tag, exact=True)).to_be_visible()

        for new_tag, likeliest in (("an archery target", "IMG_0002"), ("un voilier", titles[0])):
            page.get_by_role("link", name="Tags").click()
            page.get_by_role("link", name="Review by tag").click()
            page.get_by_label("A tag, known or new").fill(new_tag)
            page.keyboard.press("Enter")
            expect(page.locator(".card")).to_have_count(2)
            expect(page.locator(".card").first).to_contain_text(likeliest)
