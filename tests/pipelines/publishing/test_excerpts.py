"""Excerpts in the warehouse and in an export, here without a reader."""

from datetime import date, datetime
from uuid import uuid4

import pytest

from model.topics.edits import BLOCK, Edit
from pipelines.delivery.places import places_in
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.publishing.guards import GuardSettings
from pipelines.publishing.overrides_file import Override, read_overrides
from pipelines.publishing.publish import RunFacts, publish
from pipelines.publishing.rules import Rules
from pipelines.publishing.steering import change_override
from pipelines.registry.models import Models
from pipelines.stages.features import Features
from pipelines.stages.score import score
from pipelines.workspace.workspace import Workspace
from tests.files import ingested, write_csv
from tests.model.display.one_product import prose
from tests.processes import query

TEXTS = {
    **{f"long{number}": " ".join(f"{prose(f'{number} {part}', 9)}." for part in range(9)) for number in range(12)},
    "spoiler": "A fine film. [spoiler]The cat dies.[/spoiler] See it twice.",
    "details": "It leaks. Write to ann@example.com about it. Avoid it.",
    "rude": "What a shit kettle.",
    "plain": "It boils fast. The clerk was a thief.",
}


def night(workspace, as_of, without=(), edits=()):
    rows = [
        {"product_id": "kettle", "review_id": name, "text": text, "language": "de" if name == "plain" else "en"}
        for name, text in TEXTS.items()
        if name not in without
    ]
    engine = Engine(workspace, EngineSettings())
    features = Features(ingested(workspace, write_csv(workspace.root / "r.csv", rows), buckets=1))
    scores = score(engine, features, Models(workspace).untrained("length"), date(2024, 6, as_of))
    rules = Rules(guards=GuardSettings(enabled=False), overrides=read_overrides(workspace.overrides), edits=edits)
    publish(engine, scores, RunFacts(str(uuid4()), datetime(2024, 7, 1), "named", False), rules)


def exported(workspace, as_of=None, language=None):
    with places_in(workspace.warehouse, as_of, "all", language, None) as places:
        rows = places.warehouse.table("places").select("review_id, excerpt").fetchall()
    assert len(rows) == len(dict(rows))
    return dict(rows)


def stored(workspace):
    return {review for (review,) in query(workspace.root, "SELECT review_id FROM stored_excerpts")}


@pytest.fixture
def shop(tmp_path):
    night(Workspace(tmp_path), 2)
    return Workspace(tmp_path)


def test_every_place_of_every_page_and_date_has_its_excerpt(shop):
    found = dict(query(shop.root, "SELECT review_id, excerpt FROM top_reviews"))
    assert [found[name] for name in ("spoiler", "details", "rude", "plain")] == [
        "A fine film. … See it twice.",
        "It leaks. … Avoid it.",
        None,
        TEXTS["plain"],
    ]
    assert all(200 < len(found[f"long{number}"]) <= 320 for number in range(12))
    assert exported(shop) == exported(shop, language="de") == found

    night(shop, 3, edits=[Edit(BLOCK, "", "the clerk was a thief")])
    assert exported(shop) == exported(shop, date(2024, 6, 2)) == found | {"plain": "It boils fast. …"}


def test_a_review_that_is_hidden_or_removed_leaves_no_excerpt(shop):
    first = next(iter(exported(shop)))
    change_override(shop, Override("kettle", first, "hide"), False, wait_seconds=0)
    assert stored(shop) == TEXTS.keys() - {"rude", first}
    night(shop, 3, without=["plain"])
    assert stored(shop) == TEXTS.keys() - {"rude", first, "plain"}
    night(shop, 1, without=["plain", "spoiler"])
    assert stored(shop) == TEXTS.keys() - {"rude", first, "plain", "spoiler"}
