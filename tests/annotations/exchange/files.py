"""Files for the tests of importing and exporting."""

import csv
import json
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import Workbook, load_workbook
from openpyxl.utils.escape import unescape

from tests.helpers import command


def real_file(name):
    """From the folder of real data beside the checkout, which is no part of the project."""
    found = (folder / "shared/data" / name for folder in Path(__file__).resolve().parents)
    return next(filter(Path.exists, found), None) or pytest.skip(f"shared/data/{name} is not beside this checkout")


def workbook(path, rows, **formats):
    """`formats` are by cell, as in B2="0.00"."""
    book = Workbook()
    for row in rows:
        book.active.append(row)
    for cell, code in formats.items():
        book.active[cell].number_format = code
    book.save(path)
    return path


def zipped(path, members):
    with ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content.read_bytes() if isinstance(content, Path) else content)
    return path


def rewritten(path, change):
    """Changes a workbook's parts, for what only other programs write."""
    with ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    change(parts)
    return zipped(path, parts)


def exported(path, *options):
    """The rows of an export, as an outside script reads them."""
    command("export_collection", "--format", path.suffix[1:], "--output", path, *options)
    if path.suffix == ".xlsx":
        headings, *rows = ([unescape(cell or "") for cell in row] for row in load_workbook(path).active.values)
        return [dict(zip(headings, row, strict=True)) for row in rows]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file))
