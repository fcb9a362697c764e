from django.urls import path

from annotations.exchange.ratings import views

app_name = "ratings"
urlpatterns = [
    path("import/", views.upload, name="import"),
    path("<int:pk>/import/", views.upload, name="add"),
]
