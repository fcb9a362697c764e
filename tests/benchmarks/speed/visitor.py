"""Clients of a real server, for the pages and for the API."""

import re
import ssl

import httpx

from annotations.accounts.models import User
from annotations.api.tokens import make_token
from tests.helpers import PASSWORD

_NO_CERTIFICATES = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # or each client would load them, for plain HTTP


def client_of(url, **options):
    """An answer that is an error raises."""
    hooks = {"response": [_raise_errors]}
    return httpx.Client(
        base_url=url, timeout=900, trust_env=False, verify=_NO_CERTIFICATES, event_hooks=hooks, **options
    )


def browser(site):
    """Signed in as the admin. It follows redirects, and passes the CSRF check."""
    client = client_of(site.url, follow_redirects=True)
    token = re.search(r'csrfmiddlewaretoken" value="(\w+)', client.get("/sign-in/").text)[1]
    form = {"username": "ada", "password": PASSWORD, "csrfmiddlewaretoken": token}
    client.post("/sign-in/", data=form, follow_redirects=False)
    client.headers["X-CSRFToken"] = client.cookies["artionym_csrf"]
    return client


def program(home, site):
    """With a token of the admin's. Its paths begin after /api/v1/."""
    return client_of(f"{site.url}/api/v1/", headers={"Authorization": f"Bearer {home.call(_new_token)}"})


def _new_token():
    ada = User.objects.get(username="ada")
    return make_token(user=ada, name=f"benchmark {ada.api_tokens.count()}")


def _raise_errors(response):
    if response.is_error:
        raise AssertionError(f"{response.request.url}: {response.status_code} {response.read()[:500]!r}")
