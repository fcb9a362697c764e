from django.urls import include, path, re_path

from annotations.review.views.gallery import home
from artionym_site.views import health, server_error

handler500 = server_error
urlpatterns = [
    path("", home, name="home"),
    re_path(r"^health/?$", health, name="health"),
    path("", include("annotations.accounts.urls")),
    path("", include("annotations.review.urls")),
    path("", include("annotations.exchange.urls")),
    path("", include("annotations.api.urls")),
    path("tags/", include("annotations.exchange.vocabulary.urls")),
    path("", include("annotations.studies.urls")),
    path("studies/", include("annotations.exchange.ratings.urls")),
    path("models/", include("annotations.training.urls")),
    path("discovery/", include("annotations.discovery.urls")),
    path("images/", include("annotations.collection.urls")),
    path("jobs/", include("annotations.jobs.urls")),
]
