from tests.helpers import eventually, picture, sheet
from tests.simulated_raters import STORED, rate_all_at_once

OPEN_A_STUDY = """
from tests.simulated_studies import simulated_study
simulated_study(User.objects.create(username="ada"), list(Painting.objects.all()) * 5)
"""
IMPORTED = 4_000


def test_32_simulated_raters_during_an_import_lose_and_double_nothing(home, tmp_path):
    def paintings():
        return home.query("SELECT COUNT(*) FROM collection_painting")[0][0]

    def importing():
        rows = [{"id": f"later-{number}", "title": f"Sketch {number}"} for number in range(IMPORTED)]
        processes.append(
            home.spawn("import_collection", sheet(tmp_path / "later.csv", rows), log=tmp_path / "import.log")
        )
        assert eventually(lambda: paintings() - 1) < IMPORTED

    processes = []
    site = home.start(picture(tmp_path / "pictures" / "red.png").parent, "--no-worker")
    assert home.run("shell", "-c", OPEN_A_STUDY).returncode == 0
    links = [f"{site.url}/rate/{token}/" for (token,) in home.query("SELECT token FROM studies_link")]

    given, _seconds = rate_all_at_once(links, raters=32, when=importing)
    assert len(given) == 32 * 5
    assert sorted(home.query(STORED)) == given
    assert home.query("SELECT COUNT(DISTINCT pseudonym), COUNT(*) FROM studies_rater") == [(32, 32)]
    assert (processes[0].wait(timeout=120), paintings()) == (0, 1 + IMPORTED)
