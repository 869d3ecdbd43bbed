import duckdb
import pytest

from pipelines.explanation import samples


@pytest.mark.parametrize(
    ("count", "expected"),
    [
        (0, []),
        (7, list(range(7))),
        (400, list(range(0, 400, 11))),
        (3999, [row for row in range(0, 3999, 11) if row % 200 < 21]),
    ],
)
def test_the_sample_is_spread_over_the_whole_catalogue_and_stays_small(monkeypatch, count, expected):
    monkeypatch.setattr(samples, "SAMPLED_REVIEWS", 40)
    monkeypatch.setattr(samples, "MOST_PASSED", 400)
    with duckdb.connect() as warehouse:
        warehouse.execute("CREATE TABLE reviews AS SELECT range::VARCHAR AS text FROM range(?)", [count])
        assert sorted(map(int, samples.sample_of_reviews(warehouse))) == expected
