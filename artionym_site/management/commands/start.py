import signal
import socket
from contextlib import nullcontext, suppress
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management import CommandError, CommandParser, call_command
from django.core.wsgi import get_wsgi_application
from waitress.server import create_server

from annotations.accounts.services import first_admin_link
from annotations.core.commands import HomeCommand
from annotations.core.garbage import settle_for_serving
from annotations.core.home import DEFAULT_PORT
from annotations.exchange.imports import start_demo
from artionym_site.supervisor import supervised_worker
from ml.images import MAX_BYTES

EVERY_ADDRESS = ("0.0.0.0", "::")


class Command(HomeCommand):
    help = "Serve the site, with a worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", nargs="?", help="a folder of pictures, a ZIP file or a sheet, to import first")
        parser.add_argument(
            "--demo", action="store_true", help="download 300 CC0 paintings from the Cleveland Museum of Art"
        )
        parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (%(default)s)")
        parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="the port to listen on (%(default)s)")
        parser.add_argument("--no-worker", action="store_true", help="leave the jobs to workers that run elsewhere")

    def handle(self, *, path: str | None, demo: bool, host: str, port: int, no_worker: bool, **options: Any) -> None:
        listener = _listen(host, port)  # first, so that a busy port shows before a long import
        if path:
            call_command("import_collection", "--", path)
        if demo:
            start_demo(by=None)

        name = socket.gethostname() if host in EVERY_ADDRESS else f"[{host}]" if ":" in host else host
        settings.ALLOWED_HOSTS.append("*" if host in EVERY_ADDRESS and not settings.BASE_URL else name)
        url = settings.BASE_URL or f"http://{name}:{listener.getsockname()[1]}"
        import_module(settings.ROOT_URLCONF)
        settle_for_serving()
        server = create_server(
            get_wsgi_application(),
            sockets=[listener],
            threads=8,
            max_request_body_size=MAX_BYTES + 2**20,
            outbuf_high_watermark=2**21,  # so much of a streamed answer stays in memory, even once it is sent
            ident="Artionym",
            **_behind_a_proxy(),
        )

        greeting = f"\nArtionym is running at {url}/ (Ctrl-C stops it).\nIts data is in {settings.HOME}\n"
        if demo:
            greeting += (
                "The sample collection is being fetched from the Cleveland Museum of Art. The gallery shows how far.\n"
            )
        if link := first_admin_link():
            greeting += f"\nCreate the first admin with this one-time link:\n\n    {url}{link}\n\n"
        self.stdout.write(greeting)
        self.stdout.flush()

        for stop_signal in (signal.SIGINT, signal.SIGTERM):
            signal.signal(stop_signal, signal.default_int_handler)
        with suppress(KeyboardInterrupt), nullcontext() if no_worker else supervised_worker():
            server.run()


def _behind_a_proxy() -> dict[str, Any]:
    # Unless a trusted proxy says otherwise, or one that says nothing would be sent to https for ever.
    options: dict[str, Any] = {"url_scheme": "https" if settings.SECURE_SSL_REDIRECT else "http"}
    if proxy := settings.TRUSTED_PROXY:
        options |= {"trusted_proxy": proxy, "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"}}
    return options


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise CommandError(f"Cannot listen on {host}, port {port}. Try another --port or --host. ({error})") from error
