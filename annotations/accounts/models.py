from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class Role(models.TextChoices):
    CATALOGER = "cataloger", _("Cataloger")
    RATER = "rater", _("Rater")
    ADMIN = "admin", _("Admin")


STAFF = frozenset({Role.ADMIN, Role.CATALOGER})


class UserManager(BaseUserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)


class User(AbstractBaseUser):
    """Never deleted or renamed, since the catalogue records who gave each value."""

    username = models.CharField(_("user name"), max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    role = models.CharField(max_length=20, choices=Role)
    is_active = models.BooleanField(default=True)

    objects = UserManager()

    USERNAME_FIELD = "username"

    @property
    def is_staff(self) -> bool:
        return self.role in STAFF

    @property
    def is_admin(self) -> bool:
        return self.role == Role.ADMIN


class AccountLinkQuerySet(models.QuerySet["AccountLink"]):
    def usable(self) -> "AccountLinkQuerySet":
        return self.filter(expires_at__gt=timezone.now())

    def invitations(self) -> "AccountLinkQuerySet":
        return self.filter(user=None)


class AccountLink(models.Model):
    """Works once: it sets a new password for `user` or, without one, creates an account in `role`."""

    token_hash = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="reset_links")
    role = models.CharField(max_length=20, choices=Role, blank=True)
    invitee = models.CharField(max_length=150, blank=True)
    made_by = models.ForeignKey(User, models.CASCADE, null=True, related_name="links_made")
    expires_at = models.DateTimeField()

    objects = AccountLinkQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Link for {self.user or self.invitee or self.role}"
