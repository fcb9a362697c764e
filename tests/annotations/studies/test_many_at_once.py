from annotations.accounts.models import User
from annotations.collection.history import RECORDS_AT_ONCE
from annotations.collection.models import Painting
from annotations.exchange import importer
from annotations.studies.models import Rating
from tests.helpers import eventually, picture, sheet
from tests.simulated_raters import STORED, rate_all_at_once
from tests.simulated_studies import simulated_study

IMPORTED = 4 * RECORDS_AT_ONCE


def open_a_study():
    simulated_study(User.objects.create(username="ada"), list(Painting.objects.all()) * 5)


def until_raters_answer():
    """Holds an import after its first batch, so that the rest meets the raters however the processes are scheduled."""
    prepare = importer._Import.prepare

    def prepare_later(run, results):
        eventually(lambda: Painting.objects.count() == 1 or Rating.objects.exists())
        return prepare(run, results)

    importer._Import.prepare = prepare_later


def test_32_simulated_raters_during_an_import_lose_and_double_nothing(home, tmp_path):
    def paintings():
        return home.count("collection_painting")

    def importing():
        rows = [{"id": f"later-{number}", "title": f"Sketch {number}"} for number in range(IMPORTED)]
        processes.append(
            home.fork("import_collection", sheet(tmp_path / "later.csv", rows), after=[until_raters_answer])
        )
        assert eventually(lambda: paintings() - 1) < IMPORTED

    processes = []
    site = home.serve(picture(tmp_path / "pictures" / "red.png").parent)
    home.call(open_a_study)
    links = [f"{site.url}/rate/{token}/" for (token,) in home.query("SELECT token FROM studies_link")]

    given = rate_all_at_once(links, raters=32, when=importing)
    assert len(given) == 32 * 5
    assert sorted(home.query(STORED)) == given
    assert home.query("SELECT COUNT(DISTINCT pseudonym), COUNT(*) FROM studies_rater") == [(32, 32)]
    assert (processes[0].wait(timeout=120), paintings()) == (0, 1 + IMPORTED)
