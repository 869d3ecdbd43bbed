"""The default encoders, with their published weights, on invented reviews and drawn photos."""

import pytest

from pipelines.demo.synthetic import write_catalogue
from tests.files import read_csv, write_csv
from tests.invented_reviews import REPAIRS, SUBTLE_JUNK, product_rows, review_rows
from tests.processes import query
from tests.topical_reviews import COMPLAINTS, topical_rows

pytestmark = pytest.mark.integration

TOPICAL = *COMPLAINTS, "oven"
HAZARDS = [
    "The glass door exploded as I stood beside it, and the shards cut my arm.",
    "Nach drei Tagen schlugen Flammen aus dem Gerät.",
]
HARMLESS = ["The sound is a real blast, and the bass is killer.", "The battery died after a week, so I sent it back."]
PRICEY = ["It is a bit pricey.", "A bit pricey for what it does.", "I love the sound, but it is a bit pricey."]
GERMAN = ["Der Akku hält leider nur eine Stunde.", "Der Akku ist nach kurzer Zeit leer.", "Mein Akku lädt nicht mehr."]


@pytest.fixture(scope="module")
def ranked(tmp_path_factory, premise):
    """One workspace serves all, since fitting a reader with this encoder is slow."""
    folder = tmp_path_factory.mktemp("shop")
    rows = [*review_rows(), *topical_rows(), {"product_id": "boots", "review_id": "repairs", "text": REPAIRS}]
    rows += [{"product_id": "kettle", "review_id": flag, "text": text} for flag, text in SUBTLE_JUNK.items()]
    oven = {"product_id": "oven", "category": "Headphones"}
    rows += [oven | {"text": text, "rating": 1} for text in (*HAZARDS, *HARMLESS)]
    rows += [oven | {"text": text, "rating": 5} for text in PRICEY]
    rows += [oven | {"product_id": "fading", "text": text, "language": "de"} for text in GERMAN]
    reviews, products = write_csv(folder / "reviews.csv", rows), write_csv(folder / "products.csv", product_rows())
    premise("rank", reviews, "--products", products, workspace=folder / "workspace")
    return folder / "workspace"


def test_junk_that_reads_like_prose_is_flagged_and_honest_reviews_are_not(ranked, premise):
    assert query(ranked, "SELECT ranker, flags FROM runs") == [("premise-zero", None)]
    flags = query(ranked, f"SELECT review_id, flag FROM review_flags WHERE product_id NOT IN {TOPICAL} ORDER BY ALL")
    assert flags == [(flag, flag) for flag in sorted(SUBTLE_JUNK)]
    last = query(ranked, "SELECT review_id FROM top_reviews WHERE product_id = 'kettle' AND display_rank > 8")
    assert sorted(last) == [(flag,) for flag in sorted(SUBTLE_JUNK)]
    # The filler is the kettle's longest review.
    assert query(ranked, "SELECT rank > 7 FROM top_reviews WHERE review_id = 'filler'") == [(True,)]
    assert query(ranked, "SELECT rank < 5 FROM top_reviews WHERE review_id = 'repairs'") == [(True,)]
    assert "delivery_only" in premise("draft", "headphones", SUBTLE_JUNK["delivery_only"], workspace=ranked).stdout


def test_topics_are_named_by_their_nouns_and_the_common_complaint_is_a_highlight(ranked):
    labels = query(ranked, "SELECT topic_id FROM topics GROUP BY ALL ORDER BY sum(reviews) DESC LIMIT 3")
    assert sorted(labels) == [("battery",), ("price",), ("sound",)]
    cons = f"SELECT product_id, topic_id FROM highlights WHERE polarity = 'con' AND product_id IN {tuple(COMPLAINTS)}"
    assert sorted(query(ranked, cons)) == [("fading", "battery"), ("loud", "price"), ("tinny", "sound")]


def test_a_mild_complaint_is_one_in_spite_of_five_stars_and_a_topic_has_a_label_in_each_language(ranked):
    of_price = "SELECT quote, polarity FROM review_topics WHERE product_id = 'oven' AND quote LIKE '%pricey%'"
    assert set(query(ranked, of_price)) == {(quote, "con") for quote in (*PRICEY[:2], "it is a bit pricey.")}
    assert query(ranked, "SELECT product_id, topic_id, language, label FROM topic_labels") == [
        ("fading", "battery", "de", "Akku")
    ]


def test_hazards_and_a_new_complaint_raise_alerts_and_harmless_words_do_not(ranked):
    hazards = query(ranked, f"SELECT quote FROM complaint_alerts WHERE kind = 'safety' AND product_id IN {TOPICAL}")
    assert sorted(hazards) == sorted(zip(HAZARDS))
    assert ("fading", "battery") in query(
        ranked, "SELECT product_id, label FROM complaint_alerts WHERE kind = 'rising'"
    )


def test_a_photo_of_the_product_scores_above_one_of_something_else(tmp_path, premise, tiny_encoders):
    write_catalogue(tmp_path, products=12, reviews=24)
    product = read_csv(tmp_path / "products.csv")[0]
    views = sorted(f"photos/{path.name}" for path in (tmp_path / "photos").glob("*-1.png"))
    kind = product["title"].split()[-1]
    photos = {
        "same": next(view for view in views if kind in view),
        "other": next(view for view in views if kind not in view),
    }
    rows = [
        {"product_id": product["product_id"], "review_id": name, "text": "Here is mine.", "photos": photo}
        for name, photo in photos.items()
    ]
    write_csv(tmp_path / "reviews.csv", rows)
    workspace = tmp_path / "workspace"
    options = ["--products", tmp_path / "products.csv", "--set", f"encoders.text={tiny_encoders['encoders.text']}"]
    premise("rank", tmp_path / "reviews.csv", *options, workspace=workspace)
    scores = dict(query(workspace, "SELECT review_id, score FROM top_reviews"))
    assert scores["same"] > scores["other"]
