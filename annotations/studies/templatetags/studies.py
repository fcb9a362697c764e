from django import template

from annotations.studies.links import studies_open_to

register = template.Library()
register.simple_tag(studies_open_to)
