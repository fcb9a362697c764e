"""Any number of made-up records, from the words of a real catalogue."""

import csv
import random
import re
from collections import Counter
from itertools import accumulate, cycle, islice

VOCABULARY = 2_000
TAGS_OF_EACH = (4, 5, 7, 9)  # in turn, which gives 80,000 paintings 500,000 links


def catalogue(data):
    with (data / "paintings/catalogue.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def vocabulary(rows):
    """The commonest longer words of the titles, the commonest first."""
    counts = Counter(word for row in rows for word in re.findall(r"\b[a-z]{5,}\b", row["title"].lower()))
    return [word for word, _count in counts.most_common(VOCABULARY)]


def records(data, count):
    """The catalogue's rows again and again. A repeat has a new id, other tags, and the end of another's title."""
    chance, rows = random.Random(0), catalogue(data)
    labels = vocabulary(rows)
    shares = list(accumulate(1 / (rank + 10) for rank in range(len(labels))))
    for number, (row, wanted) in enumerate(zip(islice(cycle(rows), count), cycle(TAGS_OF_EACH))):
        title, tags = row["title"], {}
        if number >= len(rows):
            title = " ".join([*title.split()[:2], *chance.choice(rows)["title"].split()[-2:]])
        while len(tags) < wanted:
            tags[chance.choices(labels, cum_weights=shares)[0]] = None
        kept = {column: row[column] for column in ("artist", "date", "style", "genre", "description")}
        yield {"id": f"{row['id']}-{number}", "title": title, **kept, "tags": "|".join(tags)}


def write_sheet(data, path, count):
    rows = list(records(data, count))
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
