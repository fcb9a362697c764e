from django.apps import AppConfig


class SuggestionsConfig(AppConfig):
    name = "annotations.suggestions"

    def ready(self) -> None:
        from annotations.collection.signals import pictures_changed, vocabulary_changed
        from annotations.suggestions.signals import version_promoted
        from annotations.suggestions.tasks import queue_refresh, queue_suggestions

        pictures_changed.connect(queue_suggestions)
        vocabulary_changed.connect(queue_refresh)
        version_promoted.connect(queue_refresh)
