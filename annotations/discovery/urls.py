from django.urls import path, re_path

from annotations.discovery import views
from annotations.discovery.models import Part

_PART = f"(?P<part>{'|'.join(Part.values)})"

app_name = "discovery"
urlpatterns = [
    path("", views.candidates, name="candidates"),
    path("candidates/<int:pk>/", views.decide_candidate, name="decide_candidate"),
    path("merges/", views.merges, name="merges"),
    path("merges/<int:pk>/", views.decide_merge, name="decide_merge"),
    path("words/", views.results, {"part": Part.WORDS}, name="words"),
    path("experiments/", views.results, {"part": Part.EXPERIMENTS}, name="experiments"),
    re_path(f"^{_PART}/progress/$", views.progress, name="progress"),
    re_path(f"^{_PART}/cancel/$", views.cancel, name="cancel"),
    path("runs/<int:pk>/<int:section>/charts/<int:number>/", views.chart, name="chart"),
    path("runs/<int:pk>/<int:section>/tables/<int:number>.csv", views.table, {"suffix": "csv"}, name="csv"),
    path("runs/<int:pk>/<int:section>/tables/<int:number>.tex", views.table, {"suffix": "tex"}, name="latex"),
    path("runs/<int:pk>/reconstructions.png", views.reconstructions, name="reconstructions"),
]
