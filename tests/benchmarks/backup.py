"""Times `backup` and `restore` of 80,000 records with 7 tags each and no pictures, on SQLite and on PostgreSQL.

    python -m tests.benchmarks.backup DATA

DATA has `paintings/catalogue.csv`, whose rows are repeated under new ids.
"""

import os
import resource
import sys
import tempfile
from pathlib import Path

from tests.benchmarks.exchange import measure, write_sheet
from tests.servers import PostgreSQL


def cpu_of_children():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(data):
    with tempfile.TemporaryDirectory() as scratch:
        sheet, archive = Path(scratch, "works.csv"), Path(scratch, "backup.zip")
        write_sheet(data, sheet, count=80_000, tags=7)
        measure("import", Path(scratch, "first"), "import_collection", sheet)
        measure("backup, SQLite", Path(scratch, "first"), "backup", archive)
        print(Path(scratch, "first.log").read_text().splitlines()[-1], f"{archive.stat().st_size / 1e6:.0f} MB")
        measure("restore, SQLite", Path(scratch, "second"), "restore", archive)
        with PostgreSQL() as server:
            os.environ["DATABASE_URL"] = server.new_database()
            measure("restore, PostgreSQL", Path(scratch, "third"), "restore", archive)
            measure("backup, PostgreSQL", Path(scratch, "third"), "backup", archive)
            before = cpu_of_children()
        print(f"PostgreSQL itself, for both: {cpu_of_children() - before:.1f} s of CPU")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
