from datetime import timedelta
from functools import cache

from django import template
from django.core.paginator import Page
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

register = template.Library()
_address = cache(reverse)


@register.filter
def nearby_pages(page: Page) -> list[int | str]:
    return list(page.paginator.get_elided_page_range(page.number, on_each_side=2, on_ends=1))


@register.filter
def roughly(duration: timedelta) -> str:
    minutes = round(duration.total_seconds() / 60)
    if minutes < 1:
        return _("less than a minute")
    if minutes < 120:
        return ngettext("about %d minute", "about %d minutes", minutes) % minutes
    return _("about %d hours") % round(minutes / 60)


@register.simple_tag(takes_context=True)
def nav_link(context: template.RequestContext, view_name: str, label: str, *also_covers: str) -> str:
    url = _address(view_name)
    current = "true" if context.request.path.startswith((url, *map(_address, also_covers))) else "false"
    return format_html('<a href="{}" aria-current="{}">{}</a>', url, current, label)


@register.inclusion_tag("parts/post_button.html", takes_context=True)
def post_button(context: template.Context, label: str, view_name: str, *args: object, **options: str) -> dict:
    """A button that is a form of its own. It takes a `style` and a shortcut `key`."""
    return {
        "url": reverse(view_name, args=args),
        "label": label,
        "csrf_token": context["csrf_token"],
        **options,
    }
