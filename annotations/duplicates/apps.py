from django.apps import AppConfig


class DuplicatesConfig(AppConfig):
    name = "annotations.duplicates"

    def ready(self) -> None:
        from annotations.duplicates.tasks import queue_comparison
        from annotations.suggestions.signals import pictures_embedded

        pictures_embedded.connect(queue_comparison)
