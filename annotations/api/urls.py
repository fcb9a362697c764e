from django.urls import include, path

from annotations.api import views

app_name = "api"
urlpatterns = [
    path("tokens/", views.tokens, name="tokens"),
    path("tokens/<int:pk>/revoke/", views.revoke, name="revoke"),
    path("api/", views.explorer, name="explorer"),
    path("api/v1/schema/", views.schema, name="schema"),
    path("api/v1/", include("annotations.api.v1.urls")),
    path("api/<path:address>", views.unknown, name="unknown"),
]
