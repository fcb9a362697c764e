import re

import httpx
import pytest
import yaml
from django.db import connection, transaction
from django.db.models import Value

from annotations.collection.models import Painting, Revision
from annotations.core.outages import outage_in
from annotations.jobs.kinds import Queue
from annotations.jobs.runner import Runner
from tests.helpers import edit, import_rows
from tests.processes import CHECKOUT
from tests.servers import free_port

BASE_URL = "https://art.example.org"


def test_the_deployment_check_is_clean(home):
    said = home.succeeds("check", "--deploy", "--fail-level", "DEBUG", ARTIONYM_BASE_URL=BASE_URL)
    assert said == "System check identified no issues (0 silenced).\n"


def behind_a_proxy(home, **variables):
    """A client that sends what a proxy would."""
    port = free_port()
    home.serve("--port", port, ARTIONYM_BASE_URL=BASE_URL, **variables)
    headers = {"Host": "art.example.org", "Origin": BASE_URL, "Cookie": f"artionym_csrf={'a' * 32}"}
    return httpx.Client(base_url=f"http://127.0.0.1:{port}", headers=headers, trust_env=False)


def addresses_that_fail_to_sign_in(home, proxy):
    fields = {"username": "ada", "password": "wrong", "csrfmiddlewaretoken": "a" * 32}
    assert proxy.post("/sign-in/", data=fields, headers={"X-Forwarded-For": "192.0.2.1, 192.0.2.7"}).status_code == 200
    return [str(address) for (address,) in home.query("select ip_address from axes_accessattempt")]


def test_a_trusted_proxy_tells_the_scheme_and_the_clients_address(home):
    proxy = behind_a_proxy(home, ARTIONYM_TRUSTED_PROXY="127.0.0.1")

    page = proxy.get("/sign-in/", headers={"X-Forwarded-Proto": "https"})
    assert "max-age=" in page.headers["Strict-Transport-Security"]
    assert "Secure" in page.headers["Set-Cookie"]
    assert proxy.get("/sign-in/", headers={"X-Forwarded-Proto": "http"}).headers["Location"] == f"{BASE_URL}/sign-in/"
    assert proxy.get("/health", headers={"X-Forwarded-Proto": "http", "Host": "localhost"}).status_code == 200
    assert addresses_that_fail_to_sign_in(home, proxy) == ["192.0.2.7"]


def test_any_other_proxy_is_not_believed_and_not_sent_round_in_circles(home):
    proxy = behind_a_proxy(home)
    assert proxy.get("/sign-in/", headers={"X-Forwarded-Proto": "http"}).status_code == 200
    assert addresses_that_fail_to_sign_in(home, proxy) == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("variables", "message"),
    [
        ({"ARTIONYM_BASE_URL": "art.example.org"}, "must look like"),
        ({"ARTIONYM_HOME": __file__}, "cannot keep its data"),
        ({"DATABASE_URL": "mysql://museum:hunter2@localhost/art"}, "DATABASE_URL must look like"),
        ({"DATABASE_URL": "postgresql://museum:hunter2/x@localhost/art"}, "percent-encoded"),
        ({"ARTIONYM_BROKER_URL": "amqp://museum:hunter2@localhost"}, "BROKER_URL must look like"),
        ({"ARTIONYM_STORAGE": "not/mounted"}, "must be a folder that exists"),
        ({"ARTIONYM_SECRET_KEY": "hunter2"}, "50 random characters"),
        ({"ARTIONYM_TRUSTED_PROXY": "10.0.0.0/8"}, "one IP address"),
        ({"ARTIONYM_LOG_LEVEL": "loud"}, "info, warning or error"),
    ],
)
def test_a_wrong_setting_is_explained_without_its_password(home, variables, message):
    result = home.run("recover_admin", **variables)
    assert result.returncode == 1
    assert message in result.stderr
    assert "hunter2" not in result.stderr
    assert "Traceback" not in result.stderr


def test_the_compose_file_uses_only_commands_and_settings_that_are_documented():
    services = yaml.safe_load((CHECKOUT / "deploy/compose.yaml").read_text())["services"]
    manual = "".join((CHECKOUT / "docs" / page).read_text() for page in ("deployment.md", "reference.md"))
    ours = [service for service in services.values() if "build" in service]
    assert {service["command"][0] for service in ours} == {"start", "worker"}
    for service in ours:
        for word in [*service["environment"], *filter(re.compile("--").match, service["command"])]:
            assert word in manual


def test_health_names_a_queue_that_no_worker_takes(db, client):
    answers = []
    for queue in Queue:
        answers.append(client.get("/health/").json())
        Runner([queue]).beat()
    assert [answer["workers"].split(",")[0] for answer in answers] == [f"No worker takes {q} jobs" for q in Queue]
    assert {answer["status"] for answer in answers} == {"degraded"}
    assert set(client.get("/health/").json().values()) == {"ok"}


class TestEveryDatabase:
    def test_keeps_the_order_of_json_keys_and_finds_them(self, cleo, tmp_path):
        columns = {"Zone of the house": "z", "Bay": "b", "Aisle": "a"}
        (painting,) = import_rows(tmp_path, {"title": "Dawn", **columns})
        edit(cleo, painting, date="1665")
        assert list(Painting.objects.get(other_columns__Bay="b").other_columns) == list(columns)
        assert Painting.objects.exclude(other_columns={}).distinct().get().other_columns == columns
        assert Revision.objects.get(after__has_key="date").painting == painting

    def test_finds_nothing_by_a_nul(self, db, tmp_path):
        import_rows(tmp_path, {"title": "Dawn"})
        assert not Painting.objects.filter(museum_id=Value("p0\0")).exists()


@pytest.mark.on_servers
@pytest.mark.parametrize(
    ("condition", "named"), [("disk_full", "The database’s disk is full."), ("too_many_columns", "")]
)
def test_postgresqls_own_errors_are_told_apart(db, condition, named):
    with pytest.raises(Exception, match=condition) as raised, transaction.atomic(), connection.cursor() as cursor:
        cursor.execute(f"DO $$ BEGIN RAISE {condition}; END $$")
    assert outage_in(raised.value) == named
