"""The pages in a real browser."""

import duckdb
import pytest

from tests.pages import MARKUP, opened
from tests.planted_reviews import write_planted
from tests.processes import query
from tests.tiny_encoders import as_options

pytestmark = pytest.mark.integration

PICTURED = """
SELECT product_id, review_id, score FROM top_reviews JOIN photos USING (product_id, review_id) ORDER BY ALL LIMIT 1
"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory, premise):
    """Ranked by PREMISE with photos, on two dates."""
    from pipelines.sources.synthetic import write_catalogue

    folder = tmp_path_factory.mktemp("pages")
    write_catalogue(folder, products=30, reviews=12)
    options = []
    every_match = "network.top_k=2000"  # So that the photos' matches are among them.
    for setting in ("ranker=premise", "preset=tiny", "photos.detector=detr", "training.max_steps=50", every_match):
        options += ["--set", setting]
    options += ["--set", "encoders.enabled=false"]
    sources = [folder / "reviews.csv", "--products", folder / "products.csv", "--set", "sources.synthetic=true"]
    premise("rank", *sources, "--as-of", "2025-06-01", *options, workspace=folder / "workspace")
    premise("rank", *sources, "--as-of", "2025-06-02", *options, workspace=folder / "workspace")
    return folder / "workspace"


def test_an_explanation_shows_parts_that_add_up_and_boxes_within_the_photos(premise, demo, tmp_path):
    ((product, review, score),) = query(demo, PICTURED)
    premise("explain", product, review, "--out", tmp_path / "why.html", workspace=demo)
    with opened(tmp_path / "why.html") as page:
        for table in (".reasons", ".passages"):
            values = page.locator(f"{table} .adds").evaluate_all("cells => cells.map(cell => +cell.dataset.value)")
            assert sum(values) == pytest.approx(score, abs=1e-4)
        assert page.locator(".pair").count() > 0
        assert page.locator(".box").count() > 0
        for box in page.locator(".box").all():
            inner, outer = box.bounding_box(), box.locator("..").bounding_box()
            for start, size in (("x", "width"), ("y", "height")):
                assert outer[start] - 1 <= inner[start] < inner[start] + inner[size] <= outer[start] + outer[size] + 4


def test_premise_zero_shows_the_sentences_and_regions_that_matched(premise, demo, tiny_encoders, tmp_path):
    options = as_options(tiny_encoders | {"ranker": "premise-zero"})
    premise(
        "rank", demo.parent / "reviews.csv", "--products", demo.parent / "products.csv", *options, workspace=tmp_path
    )
    ((product, review, score),) = query(tmp_path, PICTURED)
    premise("explain", product, review, *options, "--out", tmp_path / "why.html", workspace=tmp_path)
    with opened(tmp_path / "why.html") as page:
        for table in (".reasons", ".passages"):
            values = page.locator(f"{table} .adds").evaluate_all("cells => cells.map(cell => +cell.dataset.value)")
            assert sum(values) == pytest.approx(score, abs=1e-4)
        assert page.locator(".pair.matched").count() > 0
        assert page.locator(".box").count() >= 2


def test_photos_that_are_switched_off_get_no_credit(premise, demo, tmp_path):
    ((product, review, _),) = query(demo, PICTURED)
    options = ["--set", "photos.detector=none", "--out", tmp_path / "why.html"]
    premise("explain", product, review, *options, workspace=demo)
    with opened(tmp_path / "why.html") as page:
        assert page.locator(".box").count() == 0


def test_a_draft_is_shown_as_it_was_written(premise, demo, tmp_path):
    text = f"The lid is 1 < 2 & {{{{ 7*7 }}}}. {'W' * 300}"
    premise("draft", "synthetic-000", text, "--out", tmp_path / "draft.html", workspace=demo)
    with opened(tmp_path / "draft.html") as page:
        assert page.locator("p.card").inner_text() == text


def test_the_report_is_searched_and_users_text_stays_text(premise, demo, tmp_path):
    ((product, review, _),) = query(demo, PICTURED)
    with duckdb.connect(demo / "warehouse.duckdb") as warehouse:
        warehouse.execute("UPDATE products SET title = $1 WHERE product_id = 'synthetic-029'", [MARKUP])
        chosen = "product_id = 'synthetic-029'"
        warehouse.execute(f"UPDATE reviews SET text = $1 WHERE {chosen}", [f"Zebra {MARKUP}"])
    premise("report", "--out", tmp_path / "report.html", workspace=demo)
    with opened(tmp_path / "report.html") as page:
        assert page.locator("#tally").inner_text() == "30 products"
        assert page.locator("polyline").count() > 0
        page.fill("#search", "zebra")
        assert page.locator("#tally").inner_text() == "1 product"
        assert page.locator("#found p.written").first.inner_text() == f"Zebra {MARKUP}"
        page.fill("#search", product)
        page.get_by_text(f"id {review}").first.wait_for()
        assert page.locator(".why").count() == 3
        worst = page.locator("[data-product]").first
        worst.click()
        assert worst.get_attribute("data-product") in page.locator("#found summary").inner_text()


def test_the_study_with_a_published_encoder_finds_the_cause_and_fits_a_phone(tmp_path, premise):
    files = {MARKUP.replace("=", ""): write_planted(tmp_path / "a.csv"), "b": write_planted(tmp_path / "b.csv", seed=1)}
    data = [part for name, path in files.items() for part in ("--data", f"{name}={path}")]
    options = ["--bert-reviews", "600", "--without", "han", "--out", tmp_path / "study.html"]
    premise("study", *data, *options, workspace=tmp_path)
    pearsons = "SELECT min(value) FROM study_scores WHERE model = 'bert' AND metric = 'pearson'"
    assert query(tmp_path, pearsons)[0][0] > 0.5
    with opened(tmp_path / "study.html") as page:
        assert page.locator(".findings b").all_inner_texts() == list(files)
        assert "empath:fear" in page.locator(".findings").first.inner_text()
        assert (page.locator(".transfer").count(), page.locator("figure img").count()) == (4, 6)
