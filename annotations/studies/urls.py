from django.urls import include, path

from annotations.studies import design
from annotations.studies.views import people, rating, statistics, studies, titles

_of_a_study = [
    path("", studies.show, name="study"),
    path("design/", studies.edit, name="edit"),
    path("pick/", studies.pick, name="pick"),
    path("pick/<int:painting_id>/", studies.set_picked, name="set_picked"),
    path("prepare/", studies.act, {"service": design.prepare_study}, name="prepare"),
    path("job/", studies.job_progress, name="job"),
    path("open/", studies.act, {"service": design.open_study}, name="open"),
    path("close/", studies.act, {"service": design.close_study}, name="close"),
    path("delete/", studies.delete, name="delete"),
    path("titles/", titles.titles, name="titles"),
    path("preview/", titles.preview, name="preview"),
    path("comments/", titles.comments, name="comments"),
    path("take-part/", people.take_part, name="take_part"),
    path("links/", people.links, name="links"),
    path("links/new/<slug:panel>/", people.add_link, name="add_link"),
    path("links/<int:link_id>/", people.link, name="link"),
    path("links/<int:link_id>/revoke/", people.set_revoked, {"revoked": True}, name="revoke"),
    path("links/<int:link_id>/restore/", people.set_revoked, {"revoked": False}, name="restore"),
    path("raters/", people.raters, name="raters"),
    path("raters.csv", people.raters_file, name="raters_file"),
    path("raters/<int:rater_id>/", people.rater, name="rater"),
    path("raters/<int:rater_id>/erase/", people.erase, name="erase"),
    path("statistics/", statistics.statistics, name="statistics"),
    path("statistics/methods/", statistics.methods, name="methods"),
    path("statistics/<slug:section>/", statistics.statistics, name="section"),
    path("statistics/<slug:section>/<slug:key>.<slug:suffix>", statistics.finding, name="finding"),
    path("report.html", statistics.report, name="report"),
    path("ratings.csv", statistics.ratings_file, name="ratings_file"),
    path("blank-sheet.csv", statistics.blank_sheet, name="blank_sheet"),
]
_through_a_link = [
    path("", rating.rate, name="rate"),
    path("withdraw/", rating.withdraw, name="withdraw"),
    path("hand-over/", rating.hand_over, name="hand_over"),
    path("<slug:seat>/<int:place>/", rating.send, name="send"),
    path("<slug:seat>/<int:place>.jpg", rating.picture, name="picture"),
]

app_name = "studies"
urlpatterns = [
    path("studies/", studies.studies, name="list"),
    path("studies/new/", studies.new, name="new"),
    path("studies/<int:pk>/", include(_of_a_study)),
    path("rate/<slug:token>/", include(_through_a_link)),
]
