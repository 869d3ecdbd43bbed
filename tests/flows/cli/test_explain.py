import json
import re

import pytest

from benchmarks.faithfulness import faithfulness
from flows.cli.explain import draft, explain
from model.errors import UserError
from pipelines.explanation.explaining import drafted, explained
from pipelines.publishing import reasons
from tests.files import write_csv
from tests.invented_reviews import CHEAP_JUNK
from tests.pages import MARKUP

PRODUCT = "synthetic-000"
GAPS = """
SELECT count(*), max(abs(score - total)) FROM top_reviews
JOIN (SELECT product_id, review_id, sum(contribution) AS total FROM reasons GROUP BY ALL) USING (product_id, review_id)
"""
EXPLAINED = "SELECT DISTINCT product_id, review_id FROM reasons ORDER BY ALL"
FIRST = "SELECT product_id, review_id FROM top_reviews WHERE display_rank <= 3 ORDER BY ALL"
DRAFT = "The carafe came loose once, but was easy to fix. After six weeks it still works well and pours cleanly."
AWKWARD = ["Fine", "1. The lid.\n\n2. The base!!! It's “good.” 好用。很好", "It lasts. " * 90, MARKUP, "... ?"]


@pytest.mark.parametrize("ranker", ["length", "lambdamart", "premise", "gru", "premise-zero", "premise-plus"])
def test_parts_and_reasons_add_up_to_the_published_score(shop, ranker):
    for row, text in zip(shop.rows, AWKWARD, strict=False):
        row |= {"text": text, "rating": "" if text == "Fine" else row["rating"]}
    shop.export()
    shop.set({"ranker": ranker})
    shop.night()

    assert shop.query(GAPS) == [(36, pytest.approx(0, abs=1e-4))]
    published = shop.published(PRODUCT)
    assert len(set(published.reviews["score"].to_pylist())) > 1
    for review in published.reviews.to_pylist():
        (found,) = explained(published, review["review_id"])
        assert found.parts.total == pytest.approx(review["score"], abs=1e-4)
        assert sum(one.contribution for one in found.reasons) == pytest.approx(review["score"], abs=1e-4)
        assert (found.pairings is not None) == (ranker == "premise")
    if ranker == "premise":
        measured = json.loads(json.dumps(faithfulness(shop.root, products=2, reviews=12)))
        assert measured["explanation"]["fall_named"] > measured["explanation"]["fall_random"]
        assert measured["attention"]["reviews"] > 0


@pytest.mark.parametrize("ranker", ["premise-zero", "premise-plus"])
def test_matches_add_up_to_the_published_score_and_show_their_sentences_and_regions(
    shop, tiny_encoders, ranker, tmp_path
):
    shop.add_photos()
    for row, text in zip(shop.rows, AWKWARD, strict=False):
        row["text"] = text
    pictured = shop.rows[5]
    pictured |= {"photos": shop.products[1]["photos"], "text": f"{DRAFT} &lt;b id=injected&gt; It is loud."}
    shop.export()
    shop.set({"ranker": ranker} | tiny_encoders)
    shop.night()

    assert shop.query(GAPS) == [(36, pytest.approx(0, abs=1e-4))]
    assert {("substance",), ("review match",), ("photo match",)} <= set(
        shop.query("SELECT reason FROM reasons WHERE evidence > ''")
    )
    published = shop.published(PRODUCT)
    explanations = {
        one["review_id"]: explained(published, one["review_id"])[0] for one in published.reviews.to_pylist()
    }
    for found in explanations.values():
        assert found.total == pytest.approx(found.review["score"], abs=1e-4)
        assert sum(one.contribution for one in found.reasons) == pytest.approx(found.review["score"], abs=1e-4)
        assert bool(found.match.passages) == (found.document.text != AWKWARD[-1])

    written = " ".join([*shop.products[0].values(), *(row["text"] for row in shop.rows[:12] if row is not pictured)])
    match = explanations[pictured["review_id"]].match.passages[0]
    assert match.passage in DRAFT
    assert match.with_reviews.passage.split()[-1] in written

    before = sorted(shop.workspace.shards.rglob("*"))
    printed = shop.command("explain", PRODUCT, pictured["review_id"], "--out", tmp_path / "why.html").stdout
    assert all(words in printed for words in ("its best match", "photo match"))
    page = (tmp_path / "why.html").read_text()
    assert f"“{match.passage}”" in page
    assert "Part 1 of the review's photo" in page
    assert "<b id=injected>" not in page
    assert "its best match" in shop.command("draft", PRODUCT, "A new text, which no night has ever encoded.").stdout
    assert sorted(shop.workspace.shards.rglob("*")) == before


@pytest.mark.parametrize("ranker", ["premise-zero", "premise-plus"])
def test_padding_or_repeating_a_draft_never_raises_its_score(shop, tiny_encoders, ranker):
    shop.set({"ranker": ranker} | tiny_encoders)
    shop.night()
    published = shop.published(PRODUCT)
    for text in (DRAFT, "Nice.", "The lid came loose once"):
        plain = drafted(published, None, text, 4)
        assert sum(one.contribution for one in plain.reasons) == pytest.approx(plain.review["score"], abs=1e-4)
        padded = [
            f"{text} {text}",
            "\n".join([text] * 12),
            f"{text} {text.upper()}",
            text + " blah" * 80,
            "blah " * 80 + text,
            text + " very good" * 40,
            text + "!" * 300,
            text + " \n" * 300,
            f"{text}\n{CHEAP_JUNK['gibberish']}",
        ]
        drafts = {draft: drafted(published, None, draft, 4) for draft in padded}
        # The tiny encoder may read a text as all junk. That costs more than a flag, and flagged padding dilutes it.
        is_junk = not any(passage.counts for passage in plain.match.passages)
        scores = {draft: found.review["score"] for draft, found in drafts.items() if not (is_junk and found.flags)}
        scores["as its own title"] = drafted(published, text, text, 4).review["score"]
        assert {draft: score for draft, score in scores.items() if score > plain.review["score"] + 1e-6} == {}
    assert "repetition" in [flag.flag for flag in drafted(published, None, DRAFT + " blah" * 200, 4).flags]


def test_a_hidden_review_is_still_matched_with_but_never_shown_as_evidence(shop, tiny_encoders):
    shop.add_photos()
    photos = [product["photos"] for product in shop.products]
    shop.products[0]["photos"] = ""
    for number, row in enumerate(shop.rows[:12]):
        said = "Janet at the till was rude" if number else DRAFT
        row |= {"text": f"{said}, on visit number {number}.", "photos": photos[number]}
    shop.export()
    shop.set({"ranker": "premise-zero", "warehouse.explained_reviews": 12} | tiny_encoders)
    kept, *others = (row["review_id"] for row in shop.rows[:12])

    def shown():
        shop.night()
        stored = shop.query(f"SELECT evidence FROM reasons WHERE product_id = '{PRODUCT}' AND review_id = '{kept}'")
        (found,) = explained(shop.published(PRODUCT), kept)
        assert found.unaccounted == 0
        quoted = ["Janet" in str(evidence) for evidence in (stored, found.reasons, found.match.passages)]
        return [*quoted, bool(found.match.photos.regions)], found.review["score"]

    before, score = shown()
    assert before == [True] * 4
    write_csv(shop.workspace.overrides, [{"product_id": PRODUCT, "review_id": one, "action": "hide"} for one in others])
    assert shown() == ([False] * 4, score)


@pytest.mark.parametrize("ranker", ["lambdamart", "premise-zero"])
def test_a_draft_gets_the_score_and_rank_that_it_has_once_published(shop, ranker):
    shop.set({"ranker": ranker})
    shop.products[0]["description"] = "The carafe holds two litres. Its thermostat is precise."
    shop.export()
    shop.night()
    text = "The carafe came loose once, but was easy to fix.<br>After six weeks it still works well &amp; quietly."
    found = drafted(shop.published(PRODUCT), "Solid", text, 4)
    assert [point.text for point in found.untouched] == ["Its thermostat is precise."]

    shop.export([*shop.rows, shop.rows[0] | {"review_id": "new", "title": "Solid", "text": text, "rating": 4}])
    shop.night()
    ((score, rank),) = shop.query("SELECT score, rank FROM top_reviews WHERE review_id = 'new'")
    assert (found.review["score"], found.review["rank"]) == (pytest.approx(score, abs=1e-5), rank)


def test_reasons_follow_the_first_reviews_and_only_a_changed_products_are_worked_out(shop, monkeypatch):
    shop.night("2025-06-02")
    gone, worked_out, real = shop.query(FIRST)[0], [], reasons.reasons_for
    monkeypatch.setattr(reasons, "reasons_for", lambda *given: worked_out.append(found := real(*given)) or found)
    shop.export([row for row in shop.rows if (row["product_id"], row["review_id"]) != gone])
    shop.night("2025-06-03")
    assert sum(map(len, worked_out)) == 3
    assert gone not in shop.query(EXPLAINED)
    assert shop.query(EXPLAINED) == shop.query(FIRST)

    before = shop.query("FROM reasons ORDER BY ALL")
    shop.night("2024-06-01")
    assert shop.query("FROM reasons ORDER BY ALL") == before
    shop.night("2025-06-04", settings={"warehouse.explained_reviews": 0})
    assert shop.query(EXPLAINED) == []


def test_a_bug_in_the_reasons_only_flags_the_night(shop, monkeypatch):
    monkeypatch.setattr(reasons, "reasons_for", lambda *_: 1 / 0)
    assert "division by zero" in shop.night().flags[0]
    assert (len(shop.query(FIRST)), shop.query(EXPLAINED)) == (36, [])


def test_mistakes_name_their_remedy(shop):
    with pytest.raises(UserError, match="premise rank"):
        explain(shop.root, {}, PRODUCT, None, None)
    shop.night()
    with pytest.raises(UserError, match=f"Did you mean.*{PRODUCT}"):
        explain(shop.root, {}, PRODUCT.upper(), None, None)
    with pytest.raises(UserError, match=r"no review 'nothing'.*Its first are"):
        explain(shop.root, {}, PRODUCT, "nothing", None)
    with pytest.raises(UserError, match="draft is empty"):
        draft(shop.root, {}, PRODUCT, None, " ", None, None)
    assert "must not be replaced" in shop.command("report", "--out", shop.workspace.warehouse, status=1).stderr


def test_the_commands_write_pages_in_which_users_text_stays_text(shop, tmp_path):
    shop.products[0] |= {"title": f"Kettle {MARKUP}"}
    shop.export()
    shop.night()
    assert not shop.workspace.report.exists()
    shop.change(f"UPDATE reviews SET text = '{MARKUP}'; UPDATE products SET title = '{MARKUP}'")

    out = tmp_path / "new folder" / "page.html"
    for command in (["explain", PRODUCT], ["report"]):
        shop.command(*command, "--out", out)
        assert "id=injected" in out.read_text()
        assert "<b id=injected>" not in out.read_text()
    listed = json.loads(re.search(r'application/json">(.*?)</script>', out.read_text()).group(1))
    assert sum(len(product["reviews"]) for product in listed["products"]) == len(shop.rows)
    assert "would rank 1 of 13" in shop.command("draft", PRODUCT, "-", input="A long draft. " * 90).stdout


def test_a_night_writes_the_report_and_a_failure_there_only_flags_it(shop):
    shop.set({"report.nightly": None})
    shop.night()
    assert "Does the score agree" in shop.workspace.report.read_text()
    shop.workspace.report.unlink()
    shop.workspace.report.mkdir()
    assert shop.night().flags[0].startswith("the report failed")
