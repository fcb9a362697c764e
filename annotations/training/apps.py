from django.apps import AppConfig


class TrainingConfig(AppConfig):
    name = "annotations.training"

    def ready(self) -> None:
        from annotations.suggestions.signals import decided
        from annotations.training.services import retrain_if_due

        decided.connect(retrain_if_due)
