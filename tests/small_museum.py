"""A collection that can be learnt: each picture is a different pattern, in the colour that its title and tag name."""

import random

from PIL import Image

from tests.helpers import sheet

COLOURS = {"Red Poppies": (70, 0, 0), "Green Meadow": (0, 70, 0), "Blue Harbour": (0, 0, 70)}


def patterned(path, seed, colour=(35, 35, 35), size=(64, 48)):
    draws = random.Random(seed)
    blocks = Image.new("RGB", (8, 8))
    blocks.putdata([tuple(part + draws.choice([0, 185]) for part in colour) for _ in range(64)])
    blocks.resize(size, Image.Resampling.NEAREST).save(path)
    return path


def small_museum(folder, train=45, val=0, test=30):
    splits = ["train"] * train + ["val"] * val + ["test"] * test
    rows = []
    for number, split in enumerate(splits):
        title, colour = list(COLOURS.items())[number % 3]
        rows.append(
            {
                "id": f"w{number}",
                "file": patterned(folder / f"w{number}.png", number, colour).name,
                "title": title,
                "tags": title.split()[1].lower(),
                "artist": f"Painter {number % 5}",
                "style": ["Ukiyo_e", "PopArt"][number % 2],
                "split": split,
            }
        )
    return sheet(folder / "museum.csv", rows)
