"""The paper's 32 raters at once during an import, then the statistics pages, on the real server with SQLite.

Usage: python -m tests.benchmarks.studies_load DATA [--no-worker]
DATA has `gallery/` and `paintings/catalogue.csv`. All ratings are simulated. CPU times are read from Linux's /proc.
"""

import os
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

import django
import httpx
import numpy as np

PASSWORD = "only-for-a-benchmark"
PAGES = ["statistics/groups/", "statistics/metrics/", "statistics/panels/", "statistics/sources/", "", "raters/"]
FILES = ["report.html", "ratings.csv"]
VISITS = 3


def cpu_seconds(process):
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def crowd(home, study, catalogue, options):
    from tests.helpers import eventually
    from tests.simulated_raters import STORED, rate_all_at_once

    def paintings():
        return home.query("SELECT COUNT(*) FROM collection_painting")[0][0]

    site, before = home.start(*options), paintings()
    importer = home.spawn("import_collection", catalogue, log=home.folder.parent / "import.log")
    before = eventually(lambda: paintings() > before and paintings(), seconds=600)
    began, cpu = time.perf_counter(), cpu_seconds(site.process)
    given, seconds = rate_all_at_once([site.url + link.get_absolute_url() for link in study.links.all()], raters=32)
    spent, cpu, stored = time.perf_counter() - began, cpu_seconds(site.process) - cpu, home.query(STORED)
    print(f"Given {len(given)}, stored {len(stored)}, lost {len(set(given) - set(stored))}, ", end="")
    print(f"doubled {len(stored) - len({row[:2] for row in stored})}.")
    print(f"{paintings() - before} paintings were imported meanwhile; still importing: {importer.poll() is None}.")
    median, p95 = np.percentile(seconds, [50, 95]) * 1000
    print(f"{len(given) / spent:.0f} ratings a second with their pictures; median {median:.0f} ms, p95 {p95:.0f} ms.")
    print(f"The server's CPU time for a rating and its picture: {1000 * cpu / len(given):.1f} ms.")
    for process in (importer, site.process):
        process.terminate()
        process.wait()
    assert sorted(stored) == given


def pages(home, name, study):
    """On a server just started, so that first visits include importing SciPy and matplotlib."""

    def timed(url):
        began, cpu = time.perf_counter(), cpu_seconds(site.process)
        response = client.get(url).raise_for_status()
        return response, [time.perf_counter() - began, cpu_seconds(site.process) - cpu]

    site = home.start("--no-worker")
    print(f"\n{name}: seconds, and the server's CPU seconds")
    with httpx.Client(base_url=site.url, timeout=300, trust_env=False) as client:
        token = re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get("/sign-in/").text)[1]
        client.post("/sign-in/", data={"username": "ada", "password": PASSWORD, "csrfmiddlewaretoken": token})
        for page in PAGES:
            responses, times = zip(*(timed(study.get_absolute_url() + page) for _ in range(1 + VISITS)), strict=True)
            charts = [timed(url)[1] for url in re.findall(r'hx-get="([^"]+\.html)', responses[0].text)]
            figures = {"first": times[0], "later": np.median(times[1:], axis=0), "all charts": np.sum(charts, axis=0)}
            shown = (f"{what} {pair[0]:.2f} ({pair[1]:.2f})" for what, pair in figures.items() if np.ndim(pair))
            print(f"  {page or 'overview':22}", *shown, sep="  ")
        for file in FILES:
            print("  {:22}  {:.2f} ({:.2f})".format(file, *timed(study.get_absolute_url() + file)[1]))
    site.process.terminate()
    site.process.wait()


def main(data, options, scratch):
    os.environ.update(ARTIONYM_HOME=str(scratch / "home"), DJANGO_SETTINGS_MODULE="artionym_site.settings")
    for elsewhere in ("DATABASE_URL", "BROKER_URL", "ARTIONYM_STORAGE", "ARTIONYM_BASE_URL"):
        os.environ.pop(elsewhere, None)
    django.setup()
    from django.contrib.auth.hashers import make_password

    from annotations.accounts.models import Role, User
    from annotations.collection.models import Painting
    from annotations.studies.models import DECOY, REAL
    from tests.processes import Home
    from tests.simulated_studies import add_simulated_ratings, simulated_study

    (scratch / "pictures").mkdir()
    for picture in sorted((data / "gallery").glob("*.jpg"))[:50]:
        shutil.copy(picture, scratch / "pictures")
    with Home(scratch / "home") as home:
        home.run("import_collection", scratch / "pictures").check_returncode()
        ada = User.objects.create(username="ada", role=Role.ADMIN, password=make_password(PASSWORD))
        paintings = list(Painting.objects.all())
        crowd(home, study := simulated_study(ada, paintings), data / "paintings" / "catalogue.csv", options)
        pages(home, "1,600 ratings: 32 raters, 50 titles", study)
        add_simulated_ratings(study := simulated_study(ada, paintings), experts=1000, others=1000)
        pages(home, "100,000 ratings: 2,000 raters, 50 titles", study)
        study = simulated_study(ada, paintings * 40, ["starter", "titles-1", REAL, DECOY])
        add_simulated_ratings(study, experts=500, others=500, hand=100)
        pages(home, "100,000 ratings: 1,000 raters, 8,000 titles from four sources", study)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]).resolve(), sys.argv[2:], Path(folder))
