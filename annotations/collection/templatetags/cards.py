from django import template
from django.utils.html import format_html
from django.utils.translation import gettext as _

from annotations.collection.models import Painting

register = template.Library()


@register.filter
def card(painting: Painting) -> str:
    """Its picture and caption. As a template, a wall of them took as long as the rest of the gallery."""
    if painting.image:
        picture = format_html('<img src="{}" alt="" loading="lazy">', painting.image.thumbnail_url)
    else:
        picture = format_html('<span class="muted">{}</span>', _("No picture"))
    return format_html(
        '<span class="mount">{}</span> <span class="caption">{} <span class="muted">{}</span> {}</span>',
        picture,
        format_html("<cite>{}</cite>" if painting.title else '<span class="muted">{}</span>', painting),
        ", ".join(map(str, filter(None, [painting.artist, painting.date]))),
        format_html('<span class="badge">{}</span>', _("Staff only")) if painting.restricted else "",
    )
