"""A synthetic shop that is ranked by length, without a night. Its topics and flags are written into the warehouse."""

import json
from datetime import date, datetime
from uuid import uuid4

import duckdb
import numpy as np
from PIL import Image

from pipelines.delivery.deliver import deliver
from pipelines.delivery.settings import Destination
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.publishing.publish import RunFacts, publish
from pipelines.publishing.rules import Rules
from pipelines.registry.models import Models
from pipelines.sources.settings import SourceSettings
from pipelines.stages.features import Features
from pipelines.stages.score import score
from pipelines.workspace.workspace import Workspace
from tests.files import ingested, write_csv

SOURCES = SourceSettings(reviews=["reviews.csv"])
REVIEWS = 70
# The reviews that raise each topic. Review r0 is the longest, and r69 the shortest.
RAISED = {"lid": (0, 20, 21, 22, 23, 60), "handle": (30, 31)}
HIGHLIGHT = """
INSERT INTO stored_highlights SELECT version, product_id, 1, topic_id, 'con', review_id, quote
FROM stored_quotes WHERE review_id = 'r60'
"""
TOPICS = """
INSERT INTO stored_topics BY NAME
SELECT
    version, product_id, topic_id, topic_id AS label, count(*) AS reviews, 0 AS pros, count(*) AS cons,
    70 AS reviews_read, false AS is_sample
FROM stored_quotes GROUP BY ALL
"""
QUOTE = """
INSERT INTO stored_quotes SELECT version, product_id, review_id, $topic, 'The ' || $topic || ' is loose.', 'con'
FROM stored_ranks WHERE review_id = $review
"""
FLAG = "INSERT INTO stored_flags SELECT version, product_id, review_id, $2, '' FROM stored_ranks WHERE review_id = $1"


def published(folder, rows, as_of="2025-01-01"):
    workspace = Workspace(folder)
    folder.mkdir(exist_ok=True)
    engine = Engine(workspace, EngineSettings())
    features = Features(ingested(workspace, write_csv(folder / "reviews.csv", rows)))
    scores = score(engine, features, Models(workspace).untrained("length"), date.fromisoformat(as_of))
    publish(engine, scores, RunFacts(str(uuid4()), datetime(2025, 1, 1), "named", False), Rules())
    return workspace


def delivered(workspace, to, take_over=False, **settings):
    """The numbers of pages, of those written and of those removed."""
    return deliver(workspace, Destination(to=str(to), **settings), SOURCES, take_over=take_over)[1:]


def document_in(site, name="products/kettle.json"):
    return json.loads((site / name).read_bytes())


def change(workspace, statement, *values):
    with duckdb.connect(workspace.warehouse) as warehouse:
        warehouse.execute(statement, *values)


def blotches(seed, size=(2000, 1500)):
    cells = np.random.default_rng(seed).integers(0, 256, (6, 8, 3), np.uint8)
    return Image.fromarray(cells).resize(size, Image.Resampling.BILINEAR)


def kettle_shop(folder):
    """r0 has a large photo with a location, and r1 a cropped copy of it. r2 to r4 have their own, and r3 is junk."""
    (folder / "uploads").mkdir(parents=True)
    exif = Image.Exif()
    exif[0x010F], exif[0x8825] = "Secret Camera", {1: "N"}
    blotches(0).save(folder / "uploads" / "0.jpg", exif=exif, comment="Secret remark")
    blotches(0, (400, 300)).crop((20, 15, 380, 285)).save(folder / "uploads" / "1.jpg", quality=40)
    for number in (2, 3, 4):
        blotches(number, (200, 150)).save(folder / "uploads" / f"{number}.jpg")
    letters = np.random.default_rng(0).choice(list("abcdefghijklmnop"), (REVIEWS, 150, 5))
    rows = []
    for number in range(REVIEWS):
        words = ["".join(word) for word in letters[number, : 150 - 2 * number]]
        text = " ".join(f"{' '.join(words[start : start + 8])}.".capitalize() for start in range(0, len(words), 8))
        rows.append(
            {"product_id": "kettle", "review_id": f"r{number}", "text": text, "posted_at": "2024-03-02"}
            | {"rating": 2 if number == 3 else 1 if number >= 66 else 5, "customer_id": f"secret-{number}"}
            | {"author": "secret@example.com" if number == 1 else f"Writer {number}"}
            | {"photos": f"uploads/{number}.jpg" if number < 5 else ""}
        )
    workspace = published(folder, rows)
    with duckdb.connect(workspace.warehouse) as warehouse:
        warehouse.execute("DELETE FROM stored_places; UPDATE stored_ranks SET display_rank = rank, group_rank = rank")
        for topic, numbers in RAISED.items():
            warehouse.executemany(QUOTE, [{"topic": topic, "review": f"r{number}"} for number in numbers])
        warehouse.execute(TOPICS).execute(HIGHLIGHT).executemany(FLAG, [("r3", "advert"), ("r65", "advert")])
    return workspace
