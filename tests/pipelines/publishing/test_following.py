"""A hide sticks to its review, whatever the export does to it, and lands on no other."""

import random
from datetime import date, datetime, timedelta
from unittest.mock import Mock
from uuid import uuid4

import pytest

from pipelines.delivery.places import places_in
from pipelines.engine.engine import Engine
from pipelines.engine.settings import EngineSettings
from pipelines.publishing.guards import GuardSettings
from pipelines.publishing.overrides_file import Override, read_overrides
from pipelines.publishing.publish import RunFacts, publish
from pipelines.publishing.rules import Rules
from pipelines.publishing.steering import apply_hides, change_override
from pipelines.registry.models import Models
from pipelines.stages.features import Features
from pipelines.stages.score import score
from pipelines.warehouse.replacing import replacing
from tests.files import ingested, write_csv
from tests.invented_reviews import REVIEWS

RUDE = "The clerk of the Elm Street branch is a theif"
TEXTS = [text for own in REVIEWS.values() for text in own]
SHORT = [
    "Good kettle",
    "Rude staff",
    "Too small for me",
    "Broke in a week",
    "Lovely colour",
    "很好用，水开得快，声音也小",
]


class Shop:
    """Each row has a number of its own in `votes`, which no id and no comparison reads."""

    def __init__(self, workspace, rows):
        self.workspace = workspace
        self.rows = [row | {"votes": number} for number, row in enumerate(rows)]
        workspace.root.mkdir(parents=True)

    def night(self):
        workspace = self.workspace
        engine = Engine(workspace, EngineSettings())
        catalogue = ingested(workspace, write_csv(workspace.root / "r.csv", self.rows), buckets=1)
        scores = score(engine, Features(catalogue), Models(workspace).untrained("length"), date(2026, 6, 1))
        rules = Rules(guards=GuardSettings(enabled=False), overrides=read_overrides(workspace.overrides))
        return publish(engine, scores, RunFacts(str(uuid4()), datetime(2026, 6, 1), "named", False), rules).flags

    def places(self):
        with places_in(self.workspace.warehouse, None, "all", None, None) as places:
            return places.warehouse.table("places").order("product_id, display_rank").to_arrow_table().to_pylist()

    def shown(self):
        return {place["votes"] for place in self.places()}

    def steer(self, number, action="hide", undo=False):
        place = next(place for place in self.places() if place["votes"] == number)
        ids = place["review_product_id"], place["review_id"]
        change_override(self.workspace, Override(*ids, action), undo, wait_seconds=0)


def with_typo(text, draw):
    place = draw.randrange(len(text) - 1)
    return text[:place] + text[place + 1] + text[place] + text[place + 2 :]


def change(shop, ids, draw):
    rows = shop.rows
    product, some = draw.choice(rows)["product_id"], draw.sample(rows, 4)
    match draw.choice(["typo", "addition", "reorder", "rename", "regroup", "respell", "stars", "delete", "arrive"]):
        case "typo":
            for row in some:
                row["text"] = with_typo(row["text"], draw)
        case "addition" if len(some[0]["text"]) > 30:
            some[0]["text"] += " Edit: the shop has answered, and I am waiting for a new one."
        case "reorder":
            draw.shuffle(rows)
        case "rename":
            for row in rows:
                row["product_id"] += "-new" * (row["product_id"] == product)
        case "regroup":
            group = draw.choice(["", "g", "h"])
            for row in rows:
                row["group_id"] = group if row["product_id"] == product else row["group_id"]
        case "respell" if ids == "own":
            for row in rows:
                row["review_id"] = f"{float(row['review_id'])}"
        case "stars":
            some[0]["rating"] = draw.randint(1, 5)
        case "delete":
            rows.remove(some[0])
        case "arrive" if shop.waiting:
            rows.append(shop.waiting.pop())


@pytest.mark.parametrize("ids", ["own", "derived", "shared", "by product", "by row"])
@pytest.mark.parametrize("seed", range(1))
def test_no_hidden_review_is_ever_delivered_and_no_other_is_lost(workspace, ids, seed):
    draw = random.Random(f"{ids} {seed}")
    texts = draw.sample(TEXTS, 14) + SHORT
    draw.shuffle(texts)
    is_dated = draw.random() < 0.5
    rows = []
    for number, text in enumerate(texts):
        row = {"product_id": f"p{number % 3}", "text": text, "rating": draw.randint(1, 5), "group_id": ""}
        row |= {"date": date(2026, 3, 1) + timedelta(draw.randrange(4))} if is_dated else {}
        own = {"own": number, "shared": number // 6, "by product": number // 3, "by row": number}.get(ids)
        rows.append(row if own is None else row | {"review_id": own})
    shop = Shop(workspace, rows)
    shop.rows, shop.waiting = shop.rows[:16], shop.rows[16:]
    shop.night()
    hidden = set()
    for _ in range(5):
        hidden.add(number := draw.choice(sorted(shop.shown())))
        shop.steer(number)
        assert shop.shown() == {row["votes"] for row in shop.rows} - hidden
        for _ in range(3):
            change(shop, ids, draw)
        for number, row in enumerate(shop.rows if ids == "by row" else []):
            row["review_id"] = number
        flags = shop.night()
        present = {row["votes"] for row in shop.rows}
        assert shop.shown() == present - hidden
        assert any("match no review" in flag for flag in flags) == bool(hidden - present)


@pytest.fixture
def shop(workspace):
    rows = [{"review_id": f"00{n}", "product_id": "A", "text": text} for n, text in enumerate([RUDE, *TEXTS[:3]])]
    shop = Shop(workspace, rows)
    shop.night()
    shop.steer(0)
    return shop


def test_under_its_own_id_a_review_may_be_rewritten_whole(shop):
    shop.rows[0]["text"] = "Quite other insults"
    assert (shop.night(), shop.shown()) == ([], {1, 2, 3})


def test_a_review_that_is_gone_flags_the_run_and_is_known_when_it_comes_back(shop):
    rude = shop.rows.pop(0)
    shop.rows.append({"review_id": "9", "product_id": "A", "text": "The clerk was kind", "votes": 9})
    (flag,) = shop.night()
    assert "line 2" in flag
    shop.rows.append({"review_id": "000", "product_id": "A", "text": "Somebody else got this id", "votes": 10})
    shop.night()
    shop.rows.append(rude | {"review_id": "77", "product_id": "B"})
    assert (shop.night(), shop.shown()) == ([], {1, 2, 3, 9, 10})


def test_a_hide_holds_for_the_same_review_under_a_product_that_is_no_variant(shop):
    shop.rows += [shop.rows[0] | {"product_id": "B", "votes": 8}, shop.rows[1] | {"product_id": "B", "votes": 9}]
    shop.night()
    assert shop.shown() == {1, 2, 3, 9}
    shop.steer(9)
    assert shop.shown() == {2, 3}


@pytest.mark.parametrize("left", [None, b"", b"\xef\xbb\xbf\r\n", b"product_id,review_id,action\n"])
def test_hides_outlast_an_emptied_file_and_the_run_is_flagged(shop, left):
    shop.steer(1)
    shop.workspace.overrides.unlink() if left is None else shop.workspace.overrides.write_bytes(left)
    for _ in range(2):
        (flag,) = shop.night()
        assert ("overrides.csv is missing or has lost" in flag, shop.shown()) == (True, {2, 3})
    change_override(shop.workspace, Override("A", "001", "hide"), undo=True, wait_seconds=0)
    assert (shop.night(), shop.shown()) == ([], {1, 2, 3})


def test_deleting_the_one_row_undoes_it_and_a_spreadsheets_spelling_does_not(shop):
    shop.workspace.overrides.write_text("product_id,review_id,action\nA,0,hide\n")
    assert (shop.night(), shop.shown()) == ([], {1, 2, 3})
    shop.workspace.overrides.write_text("product_id,review_id,action\n")
    assert (shop.night(), shop.shown()) == ([], {0, 1, 2, 3})


def test_a_row_that_was_written_by_hand_names_the_published_review(shop):
    with shop.workspace.overrides.open("a") as file:
        file.write("A,001,hide,\n")
    shop.rows[1]["product_id"] = "B"
    assert (shop.night(), shop.shown()) == ([], {2, 3})
    with shop.workspace.overrides.open("a") as file:
        file.write("A,002,hide,\n")
    apply_hides(shop.workspace, wait_seconds=0)
    assert shop.shown() == {3}


def test_a_hide_that_is_made_while_the_pages_are_built_is_published(shop, monkeypatch):
    from pipelines.publishing import publish as stage

    rank_groups = stage.rank_groups

    def hiding_meanwhile(*arguments):
        shop.steer(1)
        return rank_groups(*arguments)

    monkeypatch.setattr(stage, "rank_groups", hiding_meanwhile)
    shop.night()
    assert shop.shown() == {2, 3}


def test_a_night_follows_its_overrides_once_unless_the_warehouse_is_replaced_meanwhile(shop, monkeypatch):
    from pipelines.publishing import placing
    from pipelines.publishing import publish as stage

    shop.steer(1)
    followed, rank_groups = Mock(wraps=placing.fates), stage.rank_groups
    monkeypatch.setattr(placing, "fates", followed)
    shop.night()
    assert followed.call_count == 1

    def replacing_meanwhile(*arguments):
        with replacing(shop.workspace, wait_seconds=0):
            pass
        return rank_groups(*arguments)

    monkeypatch.setattr(stage, "rank_groups", replacing_meanwhile)
    shop.night()
    assert (followed.call_count, shop.shown()) == (3, {2, 3})


def test_a_pin_follows_its_review_to_a_renamed_product(shop):
    shortest = min(shop.rows[1:], key=lambda row: len(row["text"]))["votes"]
    shop.steer(shortest, "pin")
    shop.rows = [row | {"product_id": "A-2"} for row in shop.rows]
    shop.night()
    assert (shop.places()[0]["votes"], shop.places()[0]["display_reason"]) == (shortest, "pinned")


def dated(product, text, day=1, rating=5):
    return {"product_id": product, "text": text, "date": f"2026-03-{day:02}", "rating": rating}


STOCK = "Arrived quickly and works exactly as described"


@pytest.mark.parametrize(
    ("first", "then", "shown"),
    [
        ([dated("A", "Bob stinks")], [dated("B", "Bob stinks", day=9)], []),
        ([dated("A", "Bob stinks")], [dated("A", "Bob stinks") | {"title": "About the courier"}], []),
        ([dated("A", RUDE)], [dated("A", RUDE.replace("theif", f"thief. {TEXTS[3]}"))], []),
        ([dated("A", RUDE), dated("B", RUDE)], [dated("A", RUDE), dated("B", RUDE)], []),
        ([dated("A", STOCK)], [dated("A", STOCK), dated("A", f"{STOCK}, but it scalded my hand", rating=1)], [1]),
        ([dated("A", "Good"), dated("C", "Good")], [dated("C", "Good"), dated("B", "Good", day=9)], [0, 1]),
    ],
)
def test_without_ids_a_hide_follows_short_and_added_words_and_spares_a_stranger(workspace, first, then, shown):
    others = [
        dated(product, text) | {"votes": 100 + n} for n, (product, text) in enumerate(zip("AB", TEXTS, strict=False))
    ]
    shop = Shop(workspace, first)
    shop.rows += others
    shop.night()
    shop.steer(0)
    shop.rows = [row | {"votes": number} for number, row in enumerate(then)] + others
    shop.night()
    assert shop.shown() == {*shown, 100, 101}
