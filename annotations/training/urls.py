from django.urls import path, re_path

from annotations.training import views

app_name = "training"
urlpatterns = [
    path("", views.models, name="models"),
    path("styles/", views.style_groups, name="styles"),
    re_path(r"^(?P<kind>titles|tags)/retrain/$", views.retrain, name="retrain"),
    re_path(r"^(?P<kind>titles|tags)/progress/$", views.progress, name="progress"),
    re_path(r"^(?P<kind>titles|tags)/automatic/$", views.policy, name="policy"),
    path("<int:pk>/", views.version, name="version"),
    path("<int:pk>/chart/<int:number>/", views.chart, name="chart"),
    path("<int:pk>/promote/", views.promote, name="promote"),
    path("<int:pk>/evaluate/", views.evaluate, name="evaluate"),
    path("<int:pk>/cancel/", views.cancel, name="cancel"),
]
