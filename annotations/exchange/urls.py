from django.urls import path

from annotations.exchange import views

app_name = "exchange"
urlpatterns = [path("add/", views.upload, name="upload")]
