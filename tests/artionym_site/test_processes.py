import os
import signal
import socket
import stat
import subprocess
import sys
from pathlib import Path
from urllib.request import urlopen

from tests.helpers import eventually, picture
from tests.processes import CHECKOUT, Home


def pictures(folder, count):
    for number in range(count):
        picture(folder / f"{number}.png", (number, 40, 90))
    return folder


def workers_of(site):
    children = subprocess.run(["pgrep", "-P", str(site.process.pid)], capture_output=True, text=True).stdout
    return set(map(int, children.split()))


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
    return state.strip()[:1] in ("", "Z")


def test_start_imports_serves_suggests_and_stops_on_ctrl_c(home, tmp_path):
    site = home.start(pictures(tmp_path / "in", 3))

    assert site.url.startswith("http://127.0.0.1:")
    assert b"Create the first admin" in urlopen(site.first_admin_link).read()
    eventually(lambda: home.count("suggestions_suggestions") == 3)
    eventually(lambda: home.count("jobs_worker") == 2)  # one that is still starting up might not stop in time
    assert stat.S_IMODE(home.folder.stat().st_mode) == 0o700
    workers = workers_of(site)

    os.killpg(site.process.pid, signal.SIGINT)

    assert site.process.wait(timeout=20) == 0
    assert len(workers) == 2
    assert all(map(has_ended, workers))
    assert home.count("jobs_worker") == 0
    assert "Traceback" not in site.log.read_text()


def test_a_killed_worker_is_replaced_and_none_outlives_a_killed_site(home):
    site = home.start()
    eventually(lambda: len(workers_of(site)) == 2)
    os.kill(killed := min(workers_of(site)), signal.SIGKILL)
    eventually(lambda: len(workers_of(site) - {killed}) == 2)
    workers = workers_of(site)
    site.process.kill()
    assert eventually(lambda: all(map(has_ended, workers)))


def test_a_busy_port_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = home.run("start", "--port", str(taken.getsockname()[1]))
    assert result.returncode == 1
    assert "Try another --port" in result.stderr


def test_the_web_process_does_not_load_torch():
    program = "import sys, artionym_site.wsgi, artionym_site.urls; print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=CHECKOUT, text=True) == "False\n"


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
        eventually(lambda: installed.count("suggestions_suggestions") == 1)
