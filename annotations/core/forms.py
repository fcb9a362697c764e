from collections.abc import Callable, Mapping
from typing import Any

from django.forms import BooleanField, Form
from django.forms.renderers import TemplatesSetting
from django.utils.translation import gettext as _

from annotations.core.errors import Refusal


class FormRenderer(TemplatesSetting):
    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"


def checked_options(form_of: Callable[[Any], Form], given: Mapping[str, Any]) -> dict[str, Any]:
    """Lets a form check options that came without a page. Those left out take their initial values."""
    fields = form_of(None).fields
    if unknown := given.keys() - fields.keys():
        message = _("There is no setting “%(name)s”. There are: %(names)s.")
        raise Refusal(message % {"name": min(unknown), "names": ", ".join(fields) or _("none")})
    form = form_of({name: field.initial for name, field in fields.items()} | dict(given))
    for name in given:  # a checkbox would take any word but "false" for a tick
        if isinstance(fields[name], BooleanField) and str(given[name]).lower() not in ("true", "false"):
            form.add_error(name, _("Enter true or false."))
    if not form.is_valid():
        raise Refusal(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    return form.cleaned_data
