"""The peer of the site: Label Studio as `label-studio start` runs it, in a virtual environment of its own."""

import json
import os
import secrets
import subprocess
import sys
from contextlib import contextmanager, suppress
from functools import partial

import httpx

from annotations.core.batches import batched
from tests.benchmarks.speed.bench import note, seconds_of
from tests.benchmarks.speed.visitor import client_of
from tests.helpers import eventually
from tests.servers import free_port

VERSION = "1.23.2"
PAGE_SIZE = 50
TASKS_PER_IMPORT = 10_000
NO_TELEMETRY = {"SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": "", "LATEST_VERSION_CHECK": "0", "COLLECT_ANALYTICS": "0"}
INTERFACE = """<View>
  <Image name="image" value="$image"/>
  <TextArea name="suggestion" toName="image"/>
  <Rating name="rating" toName="image" maxRating="5"/>
</View>"""


@contextmanager
def label_studio(bench):
    port, token, folder = free_port(), secrets.token_hex(20), bench.scratch / "label-studio"
    folder.mkdir()
    account = ["--username", "ada@example.org", "--password", secrets.token_hex(8), "--user-token", token]
    place = ["--internal-host", "127.0.0.1", "--port", str(port), "--data-dir", folder]
    command = [_installed(bench), "start", "--no-browser", "--enable-legacy-api-token", *account, *place]
    environment = {"PATH": os.environ["PATH"], "HOME": str(folder), **NO_TELEMETRY}
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, env=environment, cwd=folder, stdout=log, stderr=log)
    try:
        # On a connection that is kept open, its server's answers wait 40 ms for TCP's delayed acknowledgement.
        headers = {"Authorization": f"Token {token}", "Connection": "close"}
        yield LabelStudio(partial(client_of, f"http://127.0.0.1:{port}/api/", headers=headers))
    finally:
        process.terminate()
        process.wait()


def _installed(bench):
    venv = bench.work / f"label-studio-{VERSION}"
    if not (program := venv / "bin/label-studio").exists():
        note(f"Installing Label Studio into {venv}")
        subprocess.run([sys.executable, "-m", "venv", venv], check=True)
        subprocess.run([venv / "bin/pip", "install", "--quiet", f"label-studio=={VERSION}"], check=True)
    return program


class LabelStudio:
    """Has the methods of `site.Api`. Each call is the one that its own pages make."""

    def __init__(self, new_client):
        self.new_client, self.client = new_client, new_client()
        self.ratings_refused = 0
        self.project = eventually(self._new_project, seconds=900)

    def _new_project(self):
        with suppress(httpx.ConnectError):
            return self.client.post("projects/", json={"title": "Paintings", "label_config": INTERFACE}).json()["id"]

    def seconds_to_import(self, records):
        """Each as a task with one prediction."""
        bodies = [json.dumps(list(map(_task, some))) for some in batched(records, TASKS_PER_IMPORT)]
        post = partial(
            self.client.post, f"projects/{self.project}/import", headers={"Content-Type": "application/json"}
        )
        return sum(seconds_of(partial(post, content=body)) for body in bodies)

    def page(self, number, **more):
        query = {"project": self.project, "page": number, "page_size": PAGE_SIZE, **more}
        assert self.client.get("tasks/", params=query).json()["tasks"]

    def search(self, word):
        contains = {"filter": "filter:tasks:data.title", "operator": "contains", "type": "String", "value": word}
        self.page(1, query=json.dumps({"filters": {"conjunction": "and", "items": [contains]}}))

    def painting(self, number):
        self.client.get(f"tasks/{number}/", params={"project": self.project})

    def decide(self):
        task = self.client.get(f"projects/{self.project}/next/").json()
        self.client.post(f"tasks/{task['id']}/annotations/", json={"result": [_title("A view")]})

    def rater(self, number):
        client = self.new_client()
        client.event_hooks, client.headers["Connection"] = {}, "keep-alive"
        client.get("current-user/whoami").raise_for_status()  # its server drops many connections that open at once

        def rate(place):
            result = {"from_name": "rating", "to_name": "image", "type": "rating", "value": {"rating": 4}}
            send = partial(client.post, f"tasks/{1_000 + 100 * number + place}/annotations/", json={"result": [result]})
            while (answer := send()).is_server_error:  # it gives up on a busy database
                self.ratings_refused += 1
            answer.raise_for_status()

        return rate


def _task(record):
    prediction = {"model_version": "starter", "score": 0.5, "result": [_title(record["title"])]}
    return {"data": {"image": f"/pictures/{record['id']}.jpg", **record}, "predictions": [prediction]}


def _title(text):
    return {"from_name": "suggestion", "to_name": "image", "type": "textarea", "value": {"text": [text]}}
