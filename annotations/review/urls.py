from django.urls import path, re_path

from annotations.review.views import artists, asking, gallery, history, meaning, painting, queue, tags, vocabulary

app_name = "review"
urlpatterns = [
    path("paintings/", gallery.gallery, name="gallery"),
    path("paintings/meaning/", meaning.readiness, name="meaning"),
    re_path(r"^names/(?P<kind>artist|tag)/$", gallery.complete, name="complete"),
    path("paintings/<int:pk>/", painting.show, name="painting"),
    path("paintings/<int:pk>/similar/", painting.similar, name="similar"),
    path("paintings/<int:pk>/edit/", painting.edit, name="edit"),
    path("paintings/<int:pk>/picture/", painting.replace_image, name="replace_image"),
    path("paintings/<int:pk>/delete/", painting.set_deleted, {"deleted": True}, name="delete"),
    path("paintings/<int:pk>/restore/", painting.set_deleted, {"deleted": False}, name="restore"),
    path("review/", queue.next_painting, name="queue"),
    path("review/<int:pk>/", queue.review, name="decide"),
    path("review/<int:pk>/skip/", queue.skip, name="skip"),
    path("review/<int:pk>/manner/", asking.manner, name="manner"),
    path("review/<int:pk>/evidence/", asking.evidence, name="evidence"),
    path("review/<int:pk>/heat-map/", asking.heat_map, name="heat_map"),
    path("review/<int:pk>/heat-map.png", asking.heat_map_picture, name="heat_map_picture"),
    path("review/order/", queue.reorder, name="reorder"),
    path("review/skipped/", queue.revisit_skipped, name="revisit_skipped"),
    path("review/undo/", queue.undo, name="undo_step"),
    path("tags/", vocabulary.tags, name="tags"),
    path("tags/add/", vocabulary.add, name="add_tag"),
    path("tags/merge/", vocabulary.merge, name="merge_tags"),
    path("tags/<int:pk>/", vocabulary.edit, name="tag"),
    path("tags/<int:pk>/remove/", vocabulary.remove, name="remove_tag"),
    path("tags/review/", tags.review, name="by_tag"),
    path("tags/review/decide/", tags.decide, name="decide_tag"),
    path("artists/", artists.artists, name="artists"),
    path("history/", history.changes, name="changes"),
    path("history/<int:pk>/", history.change, name="change"),
    path("history/<int:pk>/undo/", history.undo_change, name="undo_change"),
    path("history/revisions/<int:pk>/undo/", history.undo_revision, name="undo_revision"),
]
