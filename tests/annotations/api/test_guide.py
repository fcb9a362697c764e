import os
import re
import shutil
import subprocess
import sys

import pytest

from annotations.accounts.models import Role, User
from annotations.api.tokens import make_token
from tests.helpers import picture
from tests.processes import CHECKOUT

GUIDE = (CHECKOUT / "docs" / "api.md").read_text()


def admin_token():
    return make_token(user=User.objects.create(username="ada", role=Role.ADMIN), name="The guide")


def test_the_guides_examples_run_against_a_real_server(home, tmp_path):
    site = home.serve()
    variables = {"PATH": os.environ["PATH"], "SITE": site.url, "TOKEN": home.call(admin_token)}
    home.fork("worker")
    picture(tmp_path / "harbour.jpg")

    def output_of(language, program):
        script = "\n".join(re.findall(rf"```{language}\n(.*?)```", GUIDE, re.DOTALL))
        ran = subprocess.run([program, "-c", script], cwd=tmp_path, env=variables, capture_output=True, timeout=240)
        assert ran.returncode == 0, ran.stderr.decode()
        return ran.stdout.decode()

    output_of("python", sys.executable)
    assert home.count("studies_rating") > 0
    if not shutil.which("curl"):
        pytest.skip("the first example needs curl")
    assert '"museum_id":"75.40"' in output_of("sh", "sh")
