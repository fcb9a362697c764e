"""What a client may send. These check types and names, and leave every rule to the pages' forms and the services."""

import re
from collections.abc import Collection, Mapping
from datetime import UTC
from typing import Any, TypeVar

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.utils.translation import gettext as _
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.fields import empty

from annotations.core.text import one_line
from annotations.review.forms.fields import MAX_ID, IdsField, LinesField

Form = TypeVar("Form", bound=forms.BaseForm)
Values = dict[str, Any]

MAX_LIST = 1_000  # as many as a page's form can send
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


class _Strict(serializers.Field):
    """DRF would take 75.40 for the text "75.4", and "no" for a boolean. Outside JSON, everything is text."""

    json_types: tuple[type, ...]

    def to_internal_value(self, data: Any) -> Any:
        if type(data) not in self.json_types and not (type(data) is str and isinstance(self.root, Query | Upload)):
            self.fail("invalid")
        return super().to_internal_value(data)


class Text(_Strict, serializers.CharField):
    json_types = (str,)

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"allow_blank": True, "trim_whitespace": False, **options})

    def run_validation(self, data: Any = empty) -> Any:
        """DRF's checks, which word the refusals, look at each character in turn. An import has millions."""
        is_sound = type(data) is str and 0 < len(data) <= (self.max_length or len(data))
        return data if is_sound and not _UNSTORABLE.search(data) else super().run_validation(data)


class Line(Text):
    """For a list that a form takes one to a line, where a line break would make two items of one."""

    def run_validation(self, data: Any = empty) -> Any:
        return one_line(super().run_validation(data))


class Whole(_Strict, serializers.IntegerField):
    json_types = (int,)

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"min_value": 1, "max_value": MAX_ID, **options})


class Number(_Strict, serializers.FloatField):
    json_types = (int, float)

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"min_value": -MAX_ID, "max_value": MAX_ID, **options})


class Flag(_Strict, serializers.BooleanField):
    json_types = (bool,)


class Moment(serializers.DateTimeField):
    def __init__(self, **options: Any) -> None:
        super().__init__(default_timezone=UTC, **options)


class Scalar(serializers.JSONField):
    def to_internal_value(self, data: Any) -> Any:
        kinds: dict[type, serializers.Field] = {bool: Flag(), int: Whole(min_value=-MAX_ID), float: Number()}
        return kinds.get(type(data), Text()).run_validation(data)


class ListOf(serializers.ListField):
    def __init__(self, child: serializers.Field, **options: Any) -> None:
        super().__init__(child=child, **{"max_length": MAX_LIST, **options})

    def run_child_validation(self, data: Any) -> list[Any]:
        if self.max_length and len(data) > self.max_length:  # at once, not after checking them all
            self.fail("max_length", max_length=self.max_length)
        return super().run_child_validation(data)


class ByName(serializers.DictField):
    def __init__(self, child: serializers.Field, **options: Any) -> None:
        super().__init__(child=child, **options)
        self._names = ListOf(Text(allow_blank=False))

    def run_child_validation(self, data: Any) -> dict[str, Any]:
        self._names.run_validation(list(data))
        return super().run_child_validation(data)


class Input(serializers.Serializer):
    """Has the fields that it declares, and one like each of `form_fields`. It refuses any other."""

    form_fields: Mapping[str, forms.Field] = {}
    needs: Collection[str] = ()  # of `form_fields`
    model: Any = None  # a model form's, which has limits of its own

    def get_fields(self) -> dict[str, serializers.Field]:
        declared = super().get_fields()
        return {name: self._borrowed(name) for name in self.form_fields if name not in declared} | declared

    def _borrowed(self, name: str) -> serializers.Field:
        field = self.form_fields[name]
        validators = [*field.validators, *(self.model._meta.get_field(name).validators if self.model else ())]
        least = max((v.limit_value for v in validators if isinstance(v, MinValueValidator)), default=-MAX_ID)
        most = min((v.limit_value for v in validators if isinstance(v, MaxValueValidator)), default=MAX_ID)
        return _like(field, {"min_value": least, "max_value": most}, required=name in self.needs)

    def to_internal_value(self, data: Any) -> Values:
        if isinstance(data, dict) and (unknown := sorted(data.keys() - self.fields.keys())):
            known = _("Unknown. There are: %(names)s.") % {"names": ", ".join(self.fields)}
            raise ValidationError({name: [known if self.fields else _("Unknown.")] for name in unknown[:20]})
        return super().to_internal_value(data)


class Query(Input):
    """From the address."""


class Upload(Input):
    """From `multipart/form-data`."""


class Posted(dict[str, Any]):
    """Values as a form takes them."""

    def getlist(self, name: str) -> list[Any]:
        return self.get(name, [])


def validated(form: Form) -> Form:
    if not form.is_valid():
        raise ValidationError({name: list(map(str, errors)) for name, errors in form.errors.items()})
    return form


def _like(field: forms.Field, limits: Values, **options: Any) -> serializers.Field:
    match field:
        case forms.BooleanField():
            return Flag(**options)
        case forms.FloatField():
            return Number(allow_null=not field.required, **limits, **options)
        case forms.IntegerField():
            return Whole(allow_null=not field.required, **limits, **options)
        case forms.FileField():
            return serializers.FileField(allow_empty_file=True, **options)
        case IdsField():
            return ListOf(Whole(), **options)
        case LinesField() | forms.MultipleChoiceField():
            return ListOf(Line(), **options)
        case forms.ChoiceField() if choices := [value for value, _label in field.choices if value]:  # type: ignore[misc, union-attr]
            return serializers.ChoiceField(choices, allow_blank=not field.required, **options)
    return Text(max_length=getattr(field, "max_length", None), **options)
