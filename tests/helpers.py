import csv
import io
import time
from html.parser import HTMLParser

from django.core.management import call_command
from PIL import Image

from annotations.collection.models import Change, Painting
from annotations.collection.services import edit_painting
from annotations.jobs.runner import Runner

PASSWORD = "ultramarine-1665"


def picture(path, colour=(200, 30, 30), size=(64, 48)):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("RGB", size, colour).save(path)
    return path


def sheet(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list({heading: None for row in rows for heading in row}))
        writer.writeheader()
        writer.writerows(rows)
    return path


def command(*args):
    output = io.StringIO()
    call_command(*map(str, args), stdout=output)
    return output.getvalue()


def import_rows(folder, *rows):
    """Imports a sheet of these rows, and returns their paintings. A row's `colour` gives it a picture."""
    rows = [{"id": f"p{number}", **row} for number, row in enumerate(rows)]
    for row in rows:
        if colour := row.pop("colour", None):
            row["file"] = picture(folder / f"{row['id']}.png", colour).name
    import_sheet(folder, *rows)
    return [Painting.objects.get(museum_id=row["id"]) for row in rows]


def import_sheet(folder, *rows):
    return command("import_collection", sheet(folder / "works.csv", rows))


def edit(user, painting, **values):
    painting.refresh_from_db()
    edit_painting(by=user, painting_id=painting.pk, version=painting.version, values=values)
    return last_revisions()


def last_revisions():
    return Change.objects.latest("pk").revisions.all()


def run_jobs():
    Runner().run_due_jobs()


def titles_of(painting):
    painting.refresh_from_db()
    return [title["text"] for title in painting.titles]


def tags_of(painting):
    return sorted(painting.tags.values_list("label", flat=True))


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def form_values(response):
    """What a browser would send from the page's forms if nothing were touched."""
    parser = _FormReader()
    parser.feed(response.content.decode())
    return parser.values


class _FormReader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.values = {}
        self.textarea = None

    def handle_starttag(self, tag, attributes):
        field = dict(attributes)
        if tag == "textarea":
            self.textarea = field["name"]
        elif tag == "input" and "name" in field:
            is_box = field.get("type") in ("checkbox", "radio")
            if not is_box or "checked" in field:
                self.values.setdefault(field["name"], []).append(field.get("value", "on" if is_box else ""))

    def handle_data(self, data):
        if self.textarea:
            self.values[self.textarea] = [data.removeprefix("\n").replace("\n", "\r\n")]
            self.textarea = None

    def feed(self, data):
        # A browser does not send the fields in a <template>.
        head, *rest = data.split("<template>")
        super().feed(head + "".join(part.partition("</template>")[2] for part in rest))
