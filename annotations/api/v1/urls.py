from django.urls import register_converter
from django.urls.converters import StringConverter

from annotations.api.operations import resource
from annotations.api.v1 import (
    decisions,
    duplicates,
    exports,
    history,
    images,
    imports,
    jobs,
    model_versions,
    paintings,
    raters,
    rating,
    statistics,
    studies,
    suggestions,
    vocabulary,
)


class Sha256Converter(StringConverter):
    regex = "[0-9a-f]{64}"


register_converter(Sha256Converter, "sha256")

app_name = "v1"
urlpatterns = [
    resource("paintings/", "paintings", get=paintings.list_paintings, patch=paintings.edit_paintings),
    resource(
        "paintings/<int:pk>/",
        "painting",
        get=paintings.get_painting,
        patch=paintings.edit_painting,
        delete=paintings.delete_painting,
    ),
    resource("paintings/<int:pk>/restore/", "restore", post=paintings.restore_painting),
    resource("paintings/<int:pk>/similar/", "similar", get=paintings.list_similar_paintings),
    resource("duplicates/", "duplicates", get=duplicates.list_duplicates),
    resource("distinctions/", "distinctions", get=duplicates.list_distinctions, post=duplicates.tell_apart),
    resource("distinctions/<int:pk>/", "distinction", delete=duplicates.take_back_distinction),
    # Images
    resource("images/", "images", post=images.upload_picture),
    resource("images/<sha256:sha256>/thumbnail/", "thumbnail", get=images.get_thumbnail),
    resource("images/<sha256:sha256>/display/", "display", get=images.get_display_picture),
    resource("images/<sha256:sha256>/original/", "original", get=images.get_original),
    resource("paintings/<int:pk>/image/", "image", put=images.replace_picture),
    # Imports and exports
    resource("paintings/import/", "import_paintings", post=imports.import_paintings),
    resource("imports/", "imports", get=imports.list_imports, post=imports.start_import),
    resource("imports/<int:pk>/", "import", get=imports.get_import, delete=imports.discard_import),
    resource("imports/<int:pk>/rows/", "import_rows", get=imports.list_import_rows),
    resource("imports/<int:pk>/columns/", "import_columns", put=imports.correct_columns),
    resource("imports/<int:pk>/confirm/", "confirm_import", post=imports.confirm_import),
    resource("exports/", "exports", get=exports.list_exports, post=exports.start_export),
    resource("exports/<int:pk>/", "export", get=exports.get_export, delete=exports.discard_export),
    resource("exports/<int:pk>/file/", "export_file", get=exports.download_export),
    # Vocabulary
    resource("tags/", "tags", get=vocabulary.list_tags, post=vocabulary.add_tag),
    resource("tags/load/", "load_tags", post=vocabulary.load_vocabulary),
    resource("tags/<int:pk>/", "tag", get=vocabulary.get_tag, patch=vocabulary.edit_tag, delete=vocabulary.remove_tag),
    resource("tags/<int:pk>/merge/", "merge_tags", post=vocabulary.merge_tags),
    resource("artists/", "artists", get=vocabulary.list_artists),
    resource("artists/merge/", "merge_artists", post=vocabulary.merge_artists),
    # Suggestions and decisions
    resource("suggestions/", "suggestions", get=suggestions.list_suggestions),
    resource("suggestions/by-tag/", "ranking", get=suggestions.rank_paintings_for_tag),
    resource("paintings/<int:pk>/suggestions/", "offer", get=suggestions.get_open_suggestions),
    resource("review/next/", "next", post=decisions.deal_next_painting),
    resource("paintings/<int:pk>/decision/", "decide", post=decisions.decide),
    resource("paintings/<int:pk>/skip/", "skip", post=decisions.skip_painting),
    resource("review/skips/", "skips", delete=decisions.forget_skips),
    resource("decisions/", "decisions", get=decisions.list_decisions, post=decisions.decide_many),
    resource("decisions/by-tag/", "decide_tag", post=decisions.decide_tag),
    # History
    resource("changes/", "changes", get=history.list_changes),
    resource("changes/<int:pk>/", "change", get=history.get_change),
    resource("changes/<int:pk>/undo/", "undo_change", post=history.undo_change),
    resource("revisions/", "revisions", get=history.list_revisions),
    resource("revisions/<int:pk>/undo/", "undo_revision", post=history.undo_revision),
    # Jobs and models
    resource("jobs/", "jobs", get=jobs.list_jobs),
    resource("jobs/<int:pk>/", "job", get=jobs.get_job),
    resource("jobs/<int:pk>/retry/", "retry", post=jobs.retry_job),
    resource("jobs/<int:pk>/cancel/", "cancel", post=jobs.cancel_job),
    resource("workers/", "workers", get=jobs.list_workers),
    resource("models/", "models", get=model_versions.list_model_versions, post=model_versions.retrain),
    resource("models/<int:pk>/", "model", get=model_versions.get_model_version, delete=model_versions.cancel_training),
    resource("models/<int:pk>/promote/", "promote", post=model_versions.promote),
    resource("models/<int:pk>/evaluate/", "evaluate", post=model_versions.evaluate),
    resource("engines/", "engines", get=model_versions.list_engines),
    # Studies, for their admins
    resource("studies/", "studies", get=studies.list_studies, post=studies.create_study),
    resource(
        "studies/<int:pk>/", "study", get=studies.get_study, patch=studies.change_study, delete=studies.delete_study
    ),
    resource("studies/<int:pk>/picks/", "picks", get=studies.list_picked_paintings, patch=studies.pick_paintings),
    resource("studies/<int:pk>/prepare/", "prepare", post=studies.prepare_study),
    resource("studies/<int:pk>/open/", "open", post=studies.open_study),
    resource("studies/<int:pk>/close/", "close", post=studies.close_study),
    resource("studies/<int:pk>/titles/", "titles", get=studies.list_study_titles),
    resource("studies/<int:pk>/links/", "links", get=raters.list_links, post=raters.add_open_link),
    resource("studies/<int:pk>/links/<int:link_id>/", "link", patch=raters.change_link),
    resource("studies/<int:pk>/invitations/", "invitations", post=raters.invite_raters),
    resource("studies/<int:pk>/raters/", "raters", get=raters.list_raters),
    resource("studies/<int:pk>/raters/<int:rater_id>/", "rater", patch=raters.exclude_rater, delete=raters.erase_rater),
    resource("studies/<int:pk>/statistics/", "statistics", get=statistics.get_statistics),
    resource("studies/<int:pk>/ratings/", "ratings", get=statistics.list_ratings, post=statistics.add_ratings),
    resource("studies/<int:pk>/ratings/file/", "ratings_file", get=statistics.download_ratings),
    resource("studies/import/", "import_study", post=statistics.import_study),
    # and for their raters
    resource("open-studies/", "open_studies", get=rating.list_open_studies),
    resource("open-studies/<int:pk>/link/", "take_part", post=rating.take_part),
    resource("rate/<slug:link>/", "terms", get=rating.get_terms),
    resource(
        "rate/<slug:link>/rater/", "hand", post=rating.join_study, get=rating.get_questions, delete=rating.withdraw
    ),
    resource("rate/<slug:link>/pictures/<int:place>/", "picture", get=rating.get_question_picture),
    resource("rate/<slug:link>/answers/", "answers", post=rating.rate_many),
    resource("rate/<slug:link>/answers/<int:place>/", "answer", put=rating.rate),
]
