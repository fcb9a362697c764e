from django.urls import re_path

from annotations.collection import views

IMAGE = r"^(?P<sha256>[0-9a-f]{64})/"

app_name = "images"
urlpatterns = [
    re_path(IMAGE + r"(?P<name>thumbnail|display)\.jpg$", views.rendition, name="rendition"),
    re_path(IMAGE + r"original$", views.original, name="original"),
    re_path(IMAGE + r"zoom/$", views.zoom, name="zoom"),
    re_path(IMAGE + r"zoom/(?P<name>[0-9]{1,2}/[0-9]{1,6}_[0-9]{1,6}\.jpg)$", views.tile, name="tile"),
]
