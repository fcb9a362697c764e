"""A museum's own file goes in and comes out again, through the real server, worker and browser."""

import csv

from playwright.sync_api import expect

from tests.annotations.exchange.files import workbook, zipped
from tests.helpers import picture


def test_from_a_workbook_in_another_language_to_an_export(home, join, tmp_path):
    rows = [["Nr", "Bezeichnung", "Bild", "Raum"], ["75.40", "Morgen", "S:\\Bilder\\A.PNG", "4"], ["75.4", "Abend"]]
    sheet = workbook(tmp_path / "bestand.xlsx", [["Bestand im Mai"], *rows])
    page = join(home.serve_with_worker().first_admin_link)

    page.get_by_role("link", name="Import a catalogue").click()
    page.get_by_label("Sheet").set_input_files(sheet)
    page.get_by_label("ZIP file").set_input_files(zipped(tmp_path / "a.zip", {"a.png": picture(tmp_path / "a.png")}))
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("has no column headed “id”", timeout=120_000)
    for heading, use in (("Nr", "Accession number"), ("Bezeichnung", "Title"), ("Bild", "Picture file")):
        page.get_by_label(heading, exact=True).select_option(label=use)
    page.get_by_role("button", name="Preview with these columns").click()
    expect(page.get_by_role("link", name="2 added")).to_be_visible()
    expect(page.get_by_text("One record has no picture")).to_be_visible()

    page.get_by_text("Check or change what each column holds").click()
    page.get_by_label("Raum").select_option(label="Leave out")
    expect(page.get_by_role("button", name="Import", exact=True)).to_be_disabled()
    page.goto(page.url)
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_role("link", name="Add the pictures").click()
    page.wait_for_load_state()
    page.get_by_label("Drop pictures").set_input_files(picture(tmp_path / "75.4.png", "blue"))
    expect(page.get_by_text("1 of 1 read: 1 added")).to_be_visible()
    expect(page.get_by_text("now the picture of “Abend”")).to_be_visible()
    page.reload()
    page.get_by_label("Drop pictures").set_input_files([picture(tmp_path / f"{n}.png", (n, 0, 0)) for n in range(4)])
    expect(page.get_by_text("4 of 4 read: 4 added")).to_be_visible()
    page.get_by_role("link", name="History").click()
    page.get_by_role("link", name="Imported: several pictures").click()
    page.get_by_role("button", name="Undo this import").click()
    page.get_by_role("link", name="History").first.click()
    expect(page.get_by_text("4 paintings taken out")).to_be_visible()
    page.get_by_role("link", name="Gallery").click()
    expect(page.locator(".card img")).to_have_count(2)

    page.get_by_role("main").get_by_role("link", name="Export").click()
    page.get_by_label("Format").select_option("csv")
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_role("link", name="Download")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        exported = [(row["accession_number"], row["title"], row["Raum"]) for row in csv.DictReader(file)]
    assert exported == [("75.40", "Morgen", "4"), ("75.4", "Abend", "")]
