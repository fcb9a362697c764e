from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from annotations.accounts.services import recover_admin
from annotations.core.commands import HomeCommand
from annotations.core.home import DEFAULT_PORT


class Command(HomeCommand):
    help = "Unlock an admin, and print a link that sets a new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", nargs="?", help="needed only where there are several admins")

    def handle(self, *, username: str | None, **options: Any) -> None:
        path = recover_admin(username=username)
        self.stdout.write("Open this one-time link while the site is running:\n\n")
        self.stdout.write(f"    {settings.BASE_URL or f'http://127.0.0.1:{DEFAULT_PORT}'}{path}\n\n")
        if not settings.BASE_URL:
            self.stdout.write("If you start the site with --host or --port, change the link to match.")
