"""Measures Artionym's speed and memory, beside a peer wherever it has one, and prints Markdown tables.

    python -m tests.benchmarks DATA [PART ...] [--work FOLDER]

DATA has `gallery/gallery.csv` and `paintings/catalogue.csv`. It needs Linux, and a machine that does nothing else.
"""

import argparse
import os
import tempfile
from importlib import import_module
from pathlib import Path

import django

PARTS = ["site", "pages", "likeness", "commands", "discovery", "suggestions", "fidelity", "retraining", "metrics"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(PARTS)}; all unless named")
    parser.add_argument("--work", type=Path, help="keeps what takes long to prepare, for the next run")
    parser.add_argument("--sizes", type=int, nargs="+", default=[8_000, 80_000], help="of the made-up museums")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"there is no part called {unknown.pop()}")
    os.environ.update(DJANGO_SETTINGS_MODULE="tests.settings", TEST_ON_SERVERS="0")  # never a museum's own home
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every command would compile the project anew
    django.setup()
    from tests.benchmarks.speed.bench import Bench, hardware

    print(hardware())
    with tempfile.TemporaryDirectory(prefix="artionym-benchmarks-") as temporary:
        work = (options.work or Path(temporary)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        for part in options.parts or PARTS:
            with tempfile.TemporaryDirectory(prefix=f"{part}-", dir=work) as scratch:
                bench = Bench(options.data.resolve(), work, Path(scratch), sorted(options.sizes))
                import_module(f"tests.benchmarks.speed.{part}").run(bench)


if __name__ == "__main__":
    main()
