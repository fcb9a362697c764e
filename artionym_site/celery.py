from celery import Celery

app = Celery("artionym")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # for every thread, not only the one that imported this
