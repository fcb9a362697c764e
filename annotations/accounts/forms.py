from django import forms
from django.contrib.auth.forms import UserCreationForm
from django.utils.translation import gettext_lazy as _

from annotations.accounts.models import Role, User


class NewAccountForm(UserCreationForm):
    class Meta:
        model = User
        fields = ["username"]
        help_texts = {"username": _("Shown beside your changes. Letters, digits and @ . + - _ only.")}


class InvitationForm(forms.Form):
    invitee = forms.CharField(label=_("Who is it for?"), max_length=150)
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices)


class AccessForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    is_active = forms.BooleanField(required=False)
