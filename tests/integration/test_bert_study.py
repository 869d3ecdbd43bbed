"""The study with the published BERT, and its page in a real browser."""

import pytest

from tests.pages import MARKUP, tab_to
from tests.planted_reviews import write_planted
from tests.processes import query

pytestmark = pytest.mark.integration


def test_the_study_with_a_published_encoder_finds_the_cause(tmp_path, premise, at_each_width):
    files = {MARKUP.replace("=", ""): write_planted(tmp_path / "a.csv"), "b": write_planted(tmp_path / "b.csv", seed=1)}
    data = [part for name, path in files.items() for part in ("--data", f"{name}={path}")]
    options = ["--bert-reviews", "600", "--without", "han", "--out", tmp_path / "study.html"]
    premise("study", *data, *options, workspace=tmp_path)
    pearsons = "SELECT min(value) FROM study_scores WHERE model = 'bert' AND metric = 'pearson'"
    assert query(tmp_path, pearsons)[0][0] > 0.5
    for page in at_each_width(tmp_path / "study.html"):
        assert page.locator(".findings b").all_inner_texts() == list(files)
        assert "empath:fear" in page.locator(".findings").first.inner_text()
        assert (page.locator(".transfer").count(), page.locator("figure img").count()) == (4, 6)
        tab_to(page, "summary")
