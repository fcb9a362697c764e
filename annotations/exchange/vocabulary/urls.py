from django.urls import path

from annotations.exchange.vocabulary import views

app_name = "vocabulary"
urlpatterns = [
    path("load/", views.load, name="load"),
    path("download/", views.download, name="download"),
]
