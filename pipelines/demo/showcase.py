"""One synthetic product in ordinary prose, which the demo shows. A language model invented all of it.

Its most voted reviews are old, as they are in most shops, and some of them are junk.
"""

import csv
from datetime import timedelta
from pathlib import Path

from pipelines.demo.synthetic import FIRST_DAY, draw_photo

PRODUCT_ID = "synthetic-kettle"
TITLE = "Synthetic glass kettle, 1.7 litres"
DESCRIPTION = (
    "It boils a full jug in five minutes. The lid opens at the press of a button. "
    "A mesh filter keeps limescale out of your tea. The handle stays cool, and the spout pours without drips."
)
# Stars, votes, days after FIRST_DAY, the view in its photo or None, and the text.
REVIEWS = (
    (5, 64, 3, None, "Best kettle ever!!! Get 50% off with my code BOIL50 at www.kettle-deals.example. Order now!"),
    (5, 51, 9, None, "Love it " + "love it " * 24),
    (
        5, 43, 5, None,
        "Ordered on Monday and the parcel came on Wednesday, a day early. The driver was polite and left it in the "
        "porch. Fast shipping and good packaging, so five stars for the seller.",
    ),
    (1, 37, 14, None, "Rubbish."),
    (5, 29, 20, None, "Great kettle, would buy again."),
    (
        4, 12, 150, 1,
        "A full jug boils in just under five minutes, and one mug takes about fifty seconds. The handle stays cool, "
        "but the glass gets very hot, so keep it away from children.",
    ),
    (
        2, 9, 240, 2,
        "After six weeks it began to leak where the glass meets the base, and there is a puddle every morning. "
        "The lid still works, but I do not trust water that close to the cord.",
    ),
    (
        5, 4, 300, None,
        "We have hard water, and limescale shows on the glass within days. A splash of vinegar clears it. "
        "The filter slides out for rinsing and does keep the flakes out of my tea.",
    ),
    (
        5, 0, 360, 3,
        "The spout pours cleanly, even into a narrow flask, and the gauge is easy to read from across the kitchen. "
        "I have arthritis, and can lift it by the handle with one hand when it is full.",
    ),
    (
        4, 2, 280, None,
        "The lid springs open at a touch, but only halfway, so my hand does not fit inside to scrub the base. "
        "It is louder than my old steel kettle. It switches off reliably.",
    ),
    (4, 1, 200, None, "The first few boils tasted of plastic. That went away after a week, and the water is fine now."),
    (3, 1, 120, None, "The cord is too short to reach the socket from our counter. Otherwise it heats water quickly."),
    (5, 0, 330, None, "Three months of daily use, and the lid and the filter still look like new."),
    (5, 0, 90, None, "The glass looks lovely, and it is easy to clean."),
    (4, 0, 260, None, "Boils fast. The base slides about a little on tiles."),
    (5, 0, 180, None, "The handle is very comfortable to hold."),
    (2, 0, 310, None, "The filter came loose in the second week."),
    (5, 0, 60, None, "The filter works really well, even with hard water."),
)  # fmt: skip


def add_showcase(folder: Path) -> None:
    """Adds the product to the files that `write_catalogue` has written."""
    photo = draw_photo(folder, "kettle", "blue", 0)
    _append(folder / "products.csv", [[PRODUCT_ID, TITLE, DESCRIPTION, "synthetic", photo]])
    rows = []
    for number, (stars, votes, day, view, text) in enumerate(REVIEWS):
        photo = draw_photo(folder, "kettle", "blue", view) if view else ""
        rows.append([PRODUCT_ID, f"r{number:02}", text, stars, FIRST_DAY + timedelta(days=day), votes, photo])
    _append(folder / "reviews.csv", rows)


def _append(path: Path, rows: list[list[object]]) -> None:
    with path.open("a", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
