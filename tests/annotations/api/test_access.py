import re
from datetime import timedelta

from django.urls import reverse
from django.utils import timezone

from annotations.accounts.models import Role
from annotations.accounts.services import set_access
from annotations.api.models import Token
from annotations.api.v1.urls import urlpatterns
from tests.annotations.api.calling import ROOT, Caller, arguments_in, operations, rolled_back

ANYONE = {"stranger", "rater", "cataloger", "admin"}
SIGNED_IN = ANYONE - {"stranger"}
STAFF = {"cataloger", "admin"}
ADMINS = {"admin"}

TABLE = [
    (STAFF, "list_paintings get_painting edit_painting edit_paintings delete_painting restore_painting"),
    (STAFF, "list_similar_paintings upload_picture replace_picture get_thumbnail get_display_picture get_original"),
    (STAFF, "list_duplicates tell_apart list_distinctions take_back_distinction"),
    (STAFF, "import_paintings list_imports start_import get_import discard_import list_import_rows correct_columns"),
    (STAFF, "confirm_import list_exports start_export get_export discard_export download_export"),
    (STAFF, "list_tags add_tag load_vocabulary get_tag edit_tag remove_tag merge_tags list_artists merge_artists"),
    (STAFF, "list_suggestions rank_paintings_for_tag get_open_suggestions deal_next_painting skip_painting"),
    (STAFF, "forget_skips decide decide_many decide_tag list_decisions"),
    (STAFF, "list_changes get_change undo_change list_revisions undo_revision"),
    (STAFF, "list_jobs get_job retry_job list_workers list_model_versions get_model_version list_engines"),
    (ADMINS, "cancel_job retrain cancel_training promote evaluate"),
    (ADMINS, "list_studies create_study get_study change_study delete_study list_picked_paintings pick_paintings"),
    (ADMINS, "prepare_study open_study close_study list_study_titles list_links add_open_link change_link"),
    (ADMINS, "invite_raters list_raters exclude_rater erase_rater"),
    (ADMINS, "get_statistics list_ratings add_ratings download_ratings import_study"),
    (SIGNED_IN, "list_open_studies take_part"),
    (ANYONE, "get_terms join_study get_questions withdraw get_question_picture rate rate_many"),
]
WHO_MAY = {name: roles for roles, names in TABLE for name in names.split()}


def test_the_table_and_the_schema_cover_every_url_and_method():
    served = [method for url in urlpatterns for method in url.callback.initkwargs["operations"] if method != "head"]
    assert len(served) == len(operations())
    assert sorted(about["operationId"] for _method, _path, about in operations()) == sorted(WHO_MAY)


def test_each_operation_admits_only_its_roles(objects, admin, cataloger, rita, stranger):
    callers = {"stranger": stranger, "rater": Caller.of(rita), "cataloger": cataloger, "admin": admin}

    def admitted(method, path):
        for role, caller in callers.items():
            with rolled_back():
                status = caller.send(method, path.format(**arguments_in(path, objects))).status_code
            assert status < 500
            if status != (401 if role == "stranger" else 403):
                yield role

    assert {about["operationId"]: set(admitted(method, path)) for method, path, about in operations()} == WHO_MAY
    assert callers["rater"].send("HEAD", "paintings/").status_code == 403


def test_a_session_opens_nothing(ada):
    assert ada.client.get(ROOT + "paintings/").status_code == 401


def made_on_the_page(user, name="Nightly sync"):
    page = user.client.post(reverse("api:tokens"), {"name": name})
    assert "no-store" in page["Cache-Control"]
    return re.search(r'value="(artionym_\w+)"', page.text)[1]


def test_a_token_is_shown_once_and_stored_nowhere(cleo):
    secret = made_on_the_page(cleo)
    assert Caller(Authorization=f"Bearer {secret}").get("paintings/")["count"] == 0
    reloaded = cleo.client.post(reverse("api:tokens"), {"name": "Nightly sync"})
    assert "already" in reloaded.text
    assert secret[-20:] not in f"{reloaded.text} {list(Token.objects.values())} {dict(cleo.client.session)}"
    assert Token.objects.count() == 1


def test_only_its_owner_sees_and_revokes_a_token(cleo, ada):
    caller = Caller(Authorization=f"Bearer {made_on_the_page(cleo)}")
    revoke = reverse("api:revoke", args=[Token.objects.get().pk])
    assert "Nightly sync" not in ada.client.get(reverse("api:tokens")).text
    ada.client.post(revoke)
    caller.get("paintings/")
    cleo.client.post(revoke)
    assert "revoked" in caller.fails(401, "GET", "paintings/")["message"]


def test_a_token_follows_its_account(cleo, cataloger):
    set_access(user=cleo, role=Role.RATER, is_active=True)
    cataloger.fails(403, "GET", "paintings/")
    set_access(user=cleo, role=Role.CATALOGER, is_active=False)
    cataloger.fails(401, "GET", "paintings/")
    set_access(user=cleo, role=Role.CATALOGER, is_active=True)
    cataloger.fails(401, "GET", "paintings/")


def test_use_is_noted_only_now_and_then(cataloger):
    def last_use_after_a_call():
        cataloger.get("workers/")
        return Token.objects.get().last_used_at

    first = last_use_after_a_call()
    assert first is not None
    assert last_use_after_a_call() == first
    Token.objects.update(last_used_at=timezone.now() - timedelta(minutes=11))
    assert last_use_after_a_call() > first
