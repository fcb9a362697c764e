from datetime import timedelta

from django.contrib.sessions.backends.db import SessionStore as DjangosStore
from django.contrib.sessions.models import Session
from django.utils import timezone

from artionym_site.sessions import SessionStore


def test_a_session_of_an_earlier_release_lasts_until_it_expires(db):
    stored = DjangosStore()
    stored["name"] = "ada"
    stored.save()
    assert SessionStore(stored.session_key)["name"] == "ada"

    Session.objects.update(expire_date=timezone.now() - timedelta(seconds=1))
    expired = SessionStore(stored.session_key)
    assert (dict(expired), expired.session_key) == ({}, None)
