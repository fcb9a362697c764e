import re

import pytest
from django.core.management import CommandError
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotations.accounts.models import AccountLink, Role, User
from annotations.accounts.services import first_admin_link
from tests.helpers import PASSWORD, command

NEW_PASSWORD = "lead-tin-yellow-2"


def sign_up(link, name, password=PASSWORD):
    client = Client()
    return client, client.post(link, {"username": name, "password1": password, "password2": password})


def set_password(link):
    return Client().post(link, {"new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD})


def sign_in(name, password, address="127.0.0.1"):
    data = {"username": name, "password": password}
    return Client().post(reverse("accounts:login"), data, REMOTE_ADDR=address).status_code


def invitation(admin, role):
    return admin.client.post(reverse("accounts:people"), {"invitee": "Nadia", "role": role}, follow=True).context[
        "link"
    ]


def test_the_first_link_creates_one_admin_once(db):
    outdated, link = first_admin_link(), first_admin_link()
    assert sign_up(outdated, "early")[1].status_code == 404

    client, _ = sign_up(link, "first")

    assert client.get(reverse("accounts:people")).status_code == 200
    assert sign_up(link, "second")[1].status_code == 404
    assert list(User.objects.values_list("username", "role")) == [("first", "admin")]
    assert first_admin_link() is None


def test_a_weak_password_or_taken_name_does_not_spend_the_link(ada):
    link = invitation(ada, Role.RATER)
    assert b"too common" in sign_up(link, "nadia", "password123")[1].content
    assert b"already exists" in sign_up(link, "ADA")[1].content
    sign_up(link, "nadia")
    assert User.objects.get(username="nadia").role == Role.RATER


def test_tokens_are_not_stored(ada):
    token = invitation(ada, Role.ADMIN).split("/")[-2]
    assert token not in str(AccountLink.objects.values().get())


def test_a_link_is_shown_once_and_reloading_makes_no_other(ada):
    assert invitation(ada, Role.RATER) not in ada.client.get(reverse("accounts:people")).content.decode()
    assert AccountLink.objects.count() == 1


def test_links_use_the_public_address(ada, settings):
    settings.BASE_URL = "https://art.example.org"
    assert invitation(ada, Role.RATER).startswith("https://art.example.org/welcome/")


def test_expired_and_withdrawn_invitations_do_not_work(ada):
    expired = invitation(ada, Role.CATALOGER)
    AccountLink.objects.update(expires_at=timezone.now())
    withdrawn = invitation(ada, Role.CATALOGER)
    ada.client.post(reverse("accounts:withdraw", args=[AccountLink.objects.latest("pk").pk]))
    assert [sign_up(link, "nadia")[1].status_code for link in (expired, withdrawn)] == [404, 404]


def test_a_reset_link_sets_the_password_and_ends_old_sessions(ada, cleo):
    link = ada.client.post(reverse("accounts:reset", args=[cleo.pk]), follow=True).context["link"]
    set_password(link)
    assert (sign_in("cleo", PASSWORD), sign_in("cleo", NEW_PASSWORD)) == (200, 302)
    assert cleo.client.get(reverse("review:gallery")).status_code == 302
    assert set_password(link).status_code == 404


def test_changing_ones_own_password_keeps_the_session(rita):
    data = {"old_password": PASSWORD, "new_password1": NEW_PASSWORD, "new_password2": NEW_PASSWORD}
    rita.client.post(reverse("accounts:password"), data)
    assert rita.client.get("/").status_code == 200
    assert sign_in("rita", NEW_PASSWORD) == 302


def test_the_only_admin_cannot_step_down(ada):
    response = ada.client.post(reverse("accounts:access", args=[ada.pk]), {"role": "rater"}, follow=True)
    assert b"only admin" in response.content
    assert User.objects.get().is_admin


def test_a_removed_admin_loses_her_session_and_her_links(ada, cleo):
    link = invitation(ada, Role.ADMIN)
    ada.client.post(reverse("accounts:access", args=[cleo.pk]), {"role": "admin", "is_active": "on"})
    cleo.client.post(reverse("accounts:access", args=[ada.pk]), {"role": "admin"})
    assert ada.client.get(reverse("review:gallery")).status_code == 302
    assert sign_up(link, "ada-again")[1].status_code == 404


def test_five_wrong_passwords_lock_that_address_out_until_recovery(ada):
    assert sign_in("Ada", PASSWORD) == 302
    assert [sign_in(name, "wrong") for name in ("ada", "Ada", "ADA", " ada", "ａda")] == [200] * 4 + [429]
    assert sign_in("ada", PASSWORD) == 429
    assert sign_in("ada", PASSWORD, address="127.0.0.2") == 302

    set_password(re.search(r"/welcome/\S+", command("recover_admin"))[0])

    assert sign_in("ada", NEW_PASSWORD) == 302


def test_recovery_asks_which_admin(ada, cleo, carl):
    User.objects.filter(pk=cleo.pk).update(role=Role.ADMIN)
    for names in ([], ["carl"]):
        with pytest.raises(CommandError, match="ada, cleo"):
            command("recover_admin", *names)
    command("recover_admin", "cleo")
    assert AccountLink.objects.get().user == cleo
