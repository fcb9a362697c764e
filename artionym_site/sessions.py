"""Django's sessions in the database, with the query that every page and picture begins with made only once."""

from datetime import datetime

from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from annotations.collection.prepared import prepared


# Its name is part of the salt that stored sessions are signed with.
class SessionStore(db.SessionStore):
    def load(self) -> dict[str, object]:
        if stored := _data(self.session_key, timezone.now()):
            return self.decode(stored[0])
        return super().load()  # which forgets the key, so that a stranger cannot choose one


@prepared
def _data(key: str | None, now: datetime) -> QuerySet[Session, str]:
    return Session.objects.filter(session_key=key, expire_date__gt=now).values_list("session_data", flat=True)
