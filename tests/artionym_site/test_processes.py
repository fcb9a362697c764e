import os
import signal
import socket
import stat
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

import pytest

from tests.helpers import eventually, picture
from tests.processes import CHECKOUT, Home


def pictures(folder, count):
    for number in range(count):
        picture(folder / f"{number}.png", (number, 40, 90))
    return folder


def count(home, rows):
    return home.query(f"select count(*) from {rows}")[0][0]


def worker_of(site):
    children = subprocess.run(["pgrep", "-P", str(site.process.pid)], capture_output=True, text=True).stdout
    return int(children) if children else None


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] in ("", "Z")


def test_start_imports_serves_suggests_and_stops_on_ctrl_c(home, tmp_path):
    site = home.start(pictures(tmp_path / "in", 3))

    assert site.url.startswith("http://127.0.0.1:")
    assert b"Create the first admin" in urlopen(site.first_admin_link).read()
    eventually(lambda: count(home, "suggestions_suggestions") == 3)
    assert stat.S_IMODE(home.folder.stat().st_mode) == 0o700
    worker = worker_of(site)

    os.killpg(site.process.pid, signal.SIGINT)

    assert site.process.wait(timeout=20) == 0
    assert has_ended(worker)
    assert count(home, "jobs_worker") == 0
    assert "Traceback" not in site.log.read_text()


def test_a_killed_worker_is_replaced_and_none_outlives_a_killed_site(home):
    site = home.start()
    first = eventually(lambda: worker_of(site))
    os.kill(first, signal.SIGKILL)
    second = eventually(lambda: has_ended(first) and worker_of(site) != first and worker_of(site))
    site.process.kill()
    assert eventually(lambda: has_ended(second))


def test_a_busy_port_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = home.run("start", "--port", str(taken.getsockname()[1]))
    assert result.returncode == 1
    assert "Try another --port" in result.stderr


def test_two_workers_share_an_import_even_when_the_broker_has_lost_its_messages(home, tmp_path):
    assert home.run("import_collection", pictures(tmp_path / "in", 100)).returncode == 0
    (home.folder / "broker.sqlite3").unlink()

    workers = [home.spawn("worker", "--until-idle", log=tmp_path / f"{number}.log") for number in range(2)]

    assert [worker.wait(timeout=200) for worker in workers] == [0, 0]
    assert count(home, "suggestions_suggestions") == 100
    assert home.query("select distinct status, attempts from jobs_job") == [("done", 1)]


def test_a_model_that_cannot_be_had_fails_the_command_and_loses_no_job(home, tmp_path):
    home.run("import_collection", pictures(tmp_path / "in", 1))
    offline = {"ARTIONYM_ENCODER": "example/not-downloaded", "HF_HUB_OFFLINE": "1"}

    for result in (home.run("worker", "--until-idle", **offline), home.run("suggest", "in", **offline)):
        assert result.returncode == 1
        assert "could not be downloaded" in result.stderr
        assert "Traceback" not in result.stderr

    assert home.run("worker", "--until-idle").returncode == 0
    assert count(home, "suggestions_suggestions") == 1


def test_the_web_process_does_not_load_torch():
    program = "import sys, artionym_site.wsgi, artionym_site.urls; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=CHECKOUT, text=True) == "False\n"


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"ARTIONYM_BASE_URL": "art.example.org"}, "must look like"),
        ({"ARTIONYM_HOME": __file__}, "cannot keep its data"),
    ],
)
def test_a_wrong_setting_is_explained(home, variables, message):
    result = home.run("recover_admin", **variables)
    assert result.returncode == 1
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_the_migrations_match_the_models(home):
    assert home.run("makemigrations", "--check").stdout == "No changes detected\n"


def test_the_wheel_serves_pages_and_suggests_outside_the_checkout(home, tmp_path):
    python = [sys.executable, "-m"]
    subprocess.run([*python, "build", "--no-isolation", "--wheel", "--outdir", tmp_path, CHECKOUT], check=True)
    (wheel,) = tmp_path.glob("*.whl")
    subprocess.run([*python, "pip", "install", "--no-deps", "--target", tmp_path / "lib", wheel], check=True)
    variables = home.variables | {"PYTHONPATH": tmp_path / "lib"}

    with Home(home.folder, [Path(tmp_path, "lib/bin/artionym")], **variables) as installed:
        assert "import_collection" in installed.run("--help").stdout
        site = installed.start(pictures(tmp_path / "in", 1))
        assert b"/static/site/base.css" in urlopen(site.first_admin_link).read()
        assert b"--accent" in urlopen(f"{site.url}/static/site/base.css").read()
        eventually(lambda: count(installed, "suggestions_suggestions") == 1)
