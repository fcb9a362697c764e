import re

import pytest
from django.core.management import CommandError

from annotations.discovery.models import Candidate, Run
from annotations.jobs.kinds import Queue
from annotations.jobs.models import Job
from annotations.jobs.runner import Runner
from tests.helpers import command, form_values, import_rows, run_jobs

WORDS, EXPERIMENTS = "/discovery/words/", "/discovery/experiments/"


def start(user, url, **options):
    return user.client.post(url, form_values(user.client.get(url)) | options, follow=True)


def fetch_all(user, page):
    """Every chart, download and picture that the page points at."""
    responses = [user.client.get(url) for url in re.findall(r'"(/discovery/runs/[^"]+)"', page.text)]
    assert {response.status_code for response in responses} == {200}
    return b"".join(response.content for response in responses).decode(errors="replace")


@pytest.fixture
def described(db, tmp_path):
    import_rows(tmp_path, *[{"description": "Um homem com chapéu de palha. É noite."}] * 2)


def test_frequent_words_with_their_plots_and_downloads(described, cleo):
    assert "Waiting for a worker" in start(cleo, WORDS, language="pt").text
    run_jobs()
    assert cleo.client.get(f"{WORDS}progress/").headers["HX-Refresh"] == "true"
    page = cleo.client.get(WORDS)
    assert "palha → chapéu" in page.text
    fetched = fetch_all(cleo, page)
    assert "chapéu de palha,2,0.5,2.0" in fetched
    assert "Tags per painting, with stop words" in fetched


def test_too_low_a_support_keeps_the_earlier_results_and_the_options(described, cleo, tmp_path):
    start(cleo, WORDS)
    run_jobs()
    import_rows(tmp_path, *[{"description": " ".join(f"w{a}{b}" for a in "bcdfg" for b in "bcdfghjklm")}] * 2)
    start(cleo, WORDS, support="0.0001")
    run_jobs()
    page = cleo.client.get(WORDS)
    assert "A minimum support of 0.0001 gives more than 10,000 sets" in page.text
    assert "chapéu de palha" in page.text
    assert form_values(page)["support"] == ["0.0001"]
    assert not Job.objects.not_done().exists()

    start(cleo, WORDS, longest=1)
    run_jobs()
    assert Run.objects.get().options["longest"] == 1


@pytest.mark.parametrize(
    ("url", "options", "cause"),
    [
        (WORDS, {"support": "0"}, "Enter 0.000001 or more"),
        (WORDS, {"support": "nan"}, "Enter a number"),
        (EXPERIMENTS, {"low_support": "0.07"}, "between the low and the high"),
        (EXPERIMENTS, {"rarest": "0.9"}, "above the lower limit"),
    ],
)
def test_bad_options_start_nothing(described, cleo, url, options, cause):
    assert cause in start(cleo, url, **options).text
    assert not Run.objects.exists()


def test_quick_parts_do_not_wait_for_the_experiments_which_can_be_cancelled(described, cleo):
    options = form_values(cleo.client.get(EXPERIMENTS))
    start(cleo, EXPERIMENTS)
    assert "under way already" in cleo.client.post(EXPERIMENTS, options).text
    start(cleo, WORDS)
    Runner([Queue.QUICK]).run_due_jobs()
    assert [run.part for run in Run.objects.succeeded()] == ["words"]
    assert "Run the experiments" in cleo.client.post(f"{EXPERIMENTS}cancel/", follow=True).text
    assert not Job.objects.not_done().exists()


def test_retrain_runs_a_part_without_a_worker_and_prints_it(collection):
    collection(60)
    printed = command("retrain", "tags", "--discover", "candidates")
    assert all(label in printed for label in Candidate.objects.values_list("label", flat=True))
    assert Candidate.objects.exists()
    command("retrain", "tags", "--discover", "words", "--set", "support=0.2")
    assert Run.objects.succeeded().get(part="words").options["support"] == 0.2
    with pytest.raises(CommandError, match="support: Ensure this value is less"):
        command("retrain", "tags", "--discover", "words", "--set", "support=2")


def test_the_experiments_need_enough_paintings(collection, cleo):
    collection(5, lambda number, shown: {"split": "train"})
    start(cleo, EXPERIMENTS)
    run_jobs()
    assert "20 to train on and 3 that are held out. There are 4 and 0." in cleo.client.get(EXPERIMENTS).text


def test_the_experiments_follow_the_stored_split_and_show_all_their_results(collection, cleo):
    collection(36, lambda number, shown: {"split": "train" if number < 30 else "val"})
    start(cleo, EXPERIMENTS, autoencoder_epochs=1, high_support=1, middle_support=1, low_support=0.11)
    Run.objects.update(options=Run.objects.get().options | {"epochs": 1})  # how well they learn is tested elsewhere
    run_jobs()
    assert Run.objects.get().results["paintings"] == {"train": 27, "val": 3, "test": 6}
    page = cleo.client.get(EXPERIMENTS)
    assert {"I", "II", "V", "VI", "VII"} <= set(re.findall(r"Table (\w+)\.", page.text))
    assert "Support 1, no stop words, gives no tag." in page.text
    fetched = fetch_all(cleo, page)
    for expected in ("PNG", "Silhouettes with", "t-SNE map", "Loss against frequency", "Default engine"):
        assert expected in fetched
    assert cleo.client.get(f"/discovery/runs/{Run.objects.get().pk}/0/charts/0/").status_code == 404
