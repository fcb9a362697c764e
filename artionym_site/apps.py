from importlib import import_module

from django.apps import AppConfig


class SiteConfig(AppConfig):
    name = "artionym_site"

    def ready(self) -> None:
        import_module("artionym_site.celery")
