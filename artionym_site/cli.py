"""The `artionym` command."""

import io
import os
import sys

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "artionym_site.settings"
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a file's name may hold what the terminal cannot show
    try:
        django.setup()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(_usage())
    else:
        execute_from_command_line(["artionym", *sys.argv[1:]])


def _usage() -> str:
    own_commands = [
        f"  {name:<20}{load_command_class(app, name).help}"
        for name, app in sorted(get_commands().items())
        if app.startswith(("annotations.", "artionym_site"))
    ]
    return "\n".join(
        [
            "Usage: artionym COMMAND [OPTIONS]\n",
            *own_commands,
            "\n`artionym COMMAND --help` lists a command's options, and `artionym help` Django's own commands.",
        ]
    )
