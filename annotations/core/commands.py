import sys
from typing import Any

from django.core.management import BaseCommand, CommandError

from annotations.core.errors import Refusal
from annotations.core.home import prepare_home
from annotations.core.outages import described, outage_in
from annotations.core.terminal import TerminalProgress
from ml.hub import ModelUnavailable


class HomeCommand(BaseCommand):
    """Prepares the home first, and ends a foreseeable failure with a message in place of a traceback."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def execute(self, *args: Any, **options: Any) -> Any:
        self.progress = TerminalProgress()
        try:
            prepare_home()
            return super().execute(*args, **options)
        except (Refusal, ModelUnavailable) as error:
            raise CommandError(error) from error
        except Exception as error:
            if isinstance(error, OSError) or outage_in(error):
                raise CommandError(described(error)) from error
            raise
        except KeyboardInterrupt:
            sys.exit(130)
        finally:
            self.progress.close()
