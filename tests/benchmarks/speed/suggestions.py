"""From image files to stored titles and tags, through `import_collection` and the warm workers of `start`.

The peer is a plain float32 transformers loop that only encodes the same files. Neither side's loading of models counts.
Memory is the sum of each process's own peak, which is more than is ever needed: shared pages count once for each.
"""

import csv
import io
import time
from contextlib import closing
from pathlib import Path
from statistics import median

import numpy as np
import pyvips
from django.conf import settings
from django.contrib.auth.hashers import make_password
from PIL import Image, ImageOps

from annotations.accounts.models import Role, User
from annotations.core.batches import batched
from ml.hub import model_folder
from ml.vectors import unit
from tests.benchmarks.speed import visitor
from tests.benchmarks.speed.bench import measured, note, peak_megabytes, seconds_of, table
from tests.benchmarks.speed.likeness import wait_for_meaning
from tests.benchmarks.titles import write_sheet
from tests.helpers import PASSWORD, eventually

SMALL, GALLERY, SCANS, UPLOADS = 320, 267, 32, 6
SCAN_PIXELS = 50_000_000
PEERS_BATCH = 8
PATIENCE = 900


def run(bench):
    small, gallery = rows_of(bench.data / "paintings/test.csv"), rows_of(bench.data / "gallery/gallery.csv")
    kinds = {
        "224 px": small[:SMALL],
        "900 px": gallery[:GALLERY],
        "50 megapixels": [_enlarged(row, bench.scratch) for row in gallery[:SCANS]],
    }
    uploads = [_mirrored(row["file"]) for row in gallery[: 2 * UPLOADS]]
    with bench.trained() as home:
        site = home.start()
        home.call(_add_admin)
        eventually(lambda: home.count("jobs_worker") == 2 and _is_idle(home), PATIENCE)
        speeds = [[name, *_beside_the_peer(home, rows)] for name, rows in kinds.items()]
        table("From files to suggestions", ["", "files", "a second", "float32 loop", "ratio", "mean cosine"], speeds)
        memory = [["suggesting", *_megabytes(site)]]

        with visitor.program(home, site) as program:
            wait_for_meaning(program)
        with closing(visitor.browser(site)) as browser:
            waits = {"idle": [_upload(home, browser, content) for content in uploads[:UPLOADS]]}
            before = home.count("suggestions_suggestions")
            home.spawn("import_collection", sheet_of(home, small[SMALL:]), log=bench.scratch / "bulk.log")
            eventually(lambda: home.count("suggestions_suggestions") > before)
            waits["during a bulk import"] = [_upload(home, browser, content) for content in uploads[UPLOADS:]]
            assert not _is_idle(home)
        memory.append(["and searching by meaning", *_megabytes(site)])
    rows = [[name, f"{median(seconds):.2f} s", f"{max(seconds):.2f} s"] for name, seconds in waits.items()]
    table(f"From an upload to its suggestions, {UPLOADS} times", ["", "median", "longest"], rows)
    table("Peak memory of `start`, MB", ["", "site", "quick worker", "long worker", "together"], memory)


def rows_of(sheet):
    with sheet.open(encoding="utf-8", newline="") as file:
        return [row | {"file": sheet.parent / row["file"]} for row in csv.DictReader(file)]


def sheet_of(home, rows):
    """Without the titles, which the engines must not see."""
    return write_sheet(home.folder.with_suffix(".csv"), Path(), rows, ["id", "file", "artist", "style"])


def stored_vectors(home, rows):
    found = dict(
        home.query("select museum_id, vector from collection_painting join suggestions_embedding using (image_id)")
    )
    return np.stack([np.frombuffer(found[row["id"]], "<f2") for row in rows]).astype(np.float32)


def float32_loop(files):
    """Returns the vectors, and the seconds that they took."""
    import torch
    from transformers import AutoImageProcessor, AutoModel

    folder = model_folder(settings.ENCODER)
    processor = AutoImageProcessor.from_pretrained(folder)
    model = AutoModel.from_pretrained(folder, dtype=torch.float32)

    @torch.inference_mode()
    def encode(some):
        inputs = processor([Image.open(file).convert("RGB") for file in some], return_tensors="pt")
        return model.get_image_features(**inputs).pooler_output

    encode(files[:2])
    began = time.perf_counter()
    vectors = torch.cat([encode(some) for some in batched(files, PEERS_BATCH)])
    return unit(vectors.numpy()), time.perf_counter() - began


def _beside_the_peer(home, rows):
    note(f"Suggesting for {len(rows)} files")
    sheet, wanted = sheet_of(home, rows), home.count("suggestions_suggestions") + len(rows)
    began = time.perf_counter()
    measured(home, "import_collection", sheet)
    eventually(lambda: home.count("suggestions_suggestions") == wanted, PATIENCE)
    ours = time.perf_counter() - began
    eventually(lambda: _is_idle(home), PATIENCE)
    exact, theirs = home.call(float32_loop, [row["file"] for row in rows], seconds=None)
    cosine = np.vecdot(exact, stored_vectors(home, rows)).mean()
    return len(rows), f"{len(rows) / ours:.1f}", f"{len(rows) / theirs:.1f}", f"{theirs / ours:.1f}×", f"{cosine:.4f}"


def _upload(home, browser, content):
    def send_and_wait():
        browser.post("/add/", files={"pictures": ("upload.jpg", content)})
        ((newest,),) = home.query("select max(id) from collection_painting where file_name = 'upload.jpg'")
        assert newest > last
        eventually(lambda: home.count(f"suggestions_suggestions where painting_id = {newest}"))

    time.sleep(0.7)  # so that uploads meet a bulk job at different points
    ((last,),) = home.query("select max(id) from collection_painting")
    return seconds_of(send_and_wait)


def _is_idle(home):
    return not home.count("jobs_job where status in ('queued', 'running')")


def _megabytes(site):
    children = [
        int(pid)
        for file in Path(f"/proc/{site.process.pid}/task").glob("*/children")
        for pid in file.read_text().split()
    ]
    long, quick = sorted(children, key=lambda pid: b"quick" in Path(f"/proc/{pid}/cmdline").read_bytes())
    peaks = [peak_megabytes(pid) for pid in (site.process.pid, quick, long)]
    return [f"{peak:,.0f}" for peak in (*peaks, sum(peaks))]


def _add_admin():
    User.objects.create(username="ada", role=Role.ADMIN, password=make_password(PASSWORD))


def _enlarged(row, folder):
    """With a scanner's grain, or the file would be unusually small and quick to decode."""
    picture = pyvips.Image.new_from_file(row["file"])
    picture = picture.resize((SCAN_PIXELS / picture.width / picture.height) ** 0.5, kernel="linear")
    grain = pyvips.Image.gaussnoise(512, 512, mean=0, sigma=3).cast("char").copy_memory()
    path = folder / f"scan-{row['id']}.jpg"
    (picture + grain.embed(0, 0, picture.width, picture.height, extend="repeat")).cast("uchar").jpegsave(path, Q=90)
    return row | {"id": path.stem, "file": path}


def _mirrored(path):
    file = io.BytesIO()
    ImageOps.mirror(Image.open(path)).save(file, "JPEG", quality=90)
    return file.getvalue()
