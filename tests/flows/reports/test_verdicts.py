from types import SimpleNamespace

import pytest

from flows.reports.verdicts import NAMES, quality_of

INTERVALS = {"+": (0.01, 0.03), "-": (-0.03, -0.01), "0": (-0.01, 0.03), "?": (None, None)}


def verdict(signs):
    """`signs` are those of the leads in MAP, NDCG@3, NDCG@5 and neighbour accuracy."""
    figures = [
        {"ranker": "length", "metric": metric, "difference": 0.02, "products": 30, "has_interval": sign != "?"}
        | dict(zip(("lead_low", "lead_high"), INTERVALS[sign], strict=True))
        for metric, sign in zip(NAMES, signs, strict=True)
    ]
    return quality_of(SimpleNamespace(figures=figures, split="test", run=SimpleNamespace(ranker="premise-plus")))


@pytest.mark.parametrize(
    ("signs", "tone", "start", "end"),
    [
        ("++++", "good", "Ahead of", "vote for."),
        ("+++?", "good", "Ahead of", "by 3 of 4 measures."),
        ("00+0", "doubtful", "Not clearly ahead of", "only 1 of 4 measures says so."),
        ("++00", "doubtful", "Not clearly ahead of", "only 2 of 4 measures say so."),
        ("0000", "doubtful", "No clear gap", "vote for."),
        ("+++-", "doubtful", "Partly ahead", "partly behind."),
        ("00-0", "doubtful", "Not clearly behind", "only 1 of 4 measures says so."),
        ("----", "bad", "Behind", "vote for."),
    ],
)
def test_the_headline_claims_no_more_than_the_charts(signs, tone, start, end):
    found = verdict(signs)
    assert (found.tone, found.headline[: len(start)], found.headline[-len(end) :]) == (tone, start, end)


def test_measures_that_disagree_are_named():
    assert verdict("00+0").details[1] == (
        "By measure: ahead in NDCG@5; no clear gap in MAP, NDCG@3 and neighbour accuracy."
    )
