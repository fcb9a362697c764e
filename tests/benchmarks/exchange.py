"""Times importing and exporting 80,000 records without pictures, each command in a process of its own.

    python -m tests.benchmarks.exchange DATA [--tags 6] [--formats csv xlsx jsonl]

DATA has `paintings/catalogue.csv`, whose rows are repeated under new ids.
"""

import argparse
import csv
import os
import random
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

MANAGE = Path(__file__).parents[2] / "manage.py"
VOCABULARY = 2_000


def write_sheet(data, path, count, tags):
    chance = random.Random(0)
    with (data / "paintings/catalogue.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, [heading for heading in rows[0] if heading != "file"], extrasaction="ignore")
        writer.writeheader()
        for number, row in enumerate(islice(cycle(rows), count)):
            made_up = "|".join(f"subject {tag}" for tag in chance.sample(range(VOCABULARY), tags))
            writer.writerow(row | {"id": f"{row['id']}-{number}", "tags": made_up or row["tags"]})


def measure(label, home, *args):
    log = home.with_suffix(".log")
    with log.open("w") as output:
        environment = os.environ | {"ARTIONYM_HOME": str(home)}
        process = subprocess.Popen([sys.executable, MANAGE, *args], env=environment, stdout=output, stderr=output)
    _pid, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(log.read_text())
    print(f"{label:<24}{usage.ru_utime + usage.ru_stime:6.1f} s of CPU{usage.ru_maxrss / 1024:7.0f} MB", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--records", type=int, default=80_000)
    parser.add_argument("--tags", type=int, default=0, help="give each record so many, in place of its own")
    parser.add_argument("--formats", nargs="*", default=["csv", "xlsx", "jsonl"])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        sheet, home = Path(scratch, "works.csv"), Path(scratch, "home")
        write_sheet(options.data, sheet, options.records, options.tags)
        measure("make the home", home, "export_collection", "--format=csv", "--output", Path(scratch, "empty.csv"))
        measure("import CSV", home, "import_collection", sheet)
        measure("import it again", home, "import_collection", sheet)
        for format in options.formats:
            output = Path(scratch, f"export.{format}")
            measure(f"export {format}", home, "export_collection", f"--format={format}", "--output", output)
            measure("  into an empty home", Path(scratch, f"home-{format}"), "import_collection", output)


if __name__ == "__main__":
    main()
