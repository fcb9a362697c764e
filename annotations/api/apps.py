from django.apps import AppConfig
from django.conf import settings
from django.db.models.signals import post_save


class ApiConfig(AppConfig):
    name = "annotations.api"

    def ready(self) -> None:
        from annotations.api.tokens import revoke_if_turned_off

        post_save.connect(revoke_if_turned_off, sender=settings.AUTH_USER_MODEL)
