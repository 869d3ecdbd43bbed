"""The answers with which the report opens: is it healthy, and is it ahead of the simple sorts?"""

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from flows.runtime.last_failure import DELIVERY_FAILED, Failure
from model.metrics.intervals import LEAST_PRODUCTS
from model.text.for_messages import listed
from pipelines.warehouse.history import overdue
from pipelines.warehouse.report import Report

NAMES = {"map": "MAP", "ndcg@3": "NDCG@3", "ndcg@5": "NDCG@5", "neighbour_accuracy": "neighbour accuracy"}
HEADLINE = "ndcg@5"

Standing = Literal["ahead", "behind", "no clear gap", "too few products"]


class Verdict(NamedTuple):
    tone: Literal["good", "doubtful", "bad", "neutral"]
    headline: str
    details: list[str]


def health_of(report: Report, failure: Failure | None, overdue_hours: float) -> Verdict:
    run = report.run
    problems = []
    if failure:
        is_delivery = failure.why.startswith(DELIVERY_FAILED)
        outcome = "" if is_delivery else f" Shoppers still see the ranking of {run.as_of}."
        problems.append(f"At {failure.at:%H:%M} UTC on {failure.at:%Y-%m-%d}, a run did not finish.{outcome}")
        problems.append(f"The reason: {failure.why}")
    if why_overdue := overdue(report.runs, overdue_hours):
        problems.append(f"The ranking of {run.as_of} is overdue: {why_overdue}. Check that `premise up` runs.")
    problems += [f"Flagged: {flag}." for flag in (run.flags or "").splitlines()]
    if failure or why_overdue:
        return Verdict(
            "bad", f"Not healthy: {'the last run failed' if failure else 'the ranking is out of date'}.", problems
        )
    if problems:
        return Verdict("doubtful", "Published, but it needs attention.", problems)
    return Verdict(
        "good", "Healthy.", [f"All {run.reviews_ranked:,} reviews were ranked on time, and no check failed."]
    )


def quality_of(report: Report) -> Verdict:
    """Judges by the lead over longest first. A sort by votes or by date cannot be judged by votes."""
    leads = {
        row["metric"]: row for row in report.figures if row["ranker"] == "length" and row["difference"] is not None
    }
    if report.run.ranker == "length":
        return Verdict("neutral", "The ranker is longest first, which is itself a simple sort.", [])
    if HEADLINE not in leads:
        return Verdict("neutral", "There are too few votes to tell how well the ranker finds the helpful reviews.", [])
    lead = leads[HEADLINE]
    products = f"{lead['products']:,} products"
    if report.split != "test" or not lead["has_interval"]:
        needed = f"That takes {LEAST_PRODUCTS} test products, whose votes the ranker has never seen."
        return Verdict(
            "neutral", "There are too few votes to tell how well the ranker finds the helpful reviews.", [needed]
        )
    value, low, high = (f"{100 * lead[name]:+.1f}" for name in ("difference", "lead_low", "lead_high"))
    detail = (
        f"The five best-scored reviews earn {value} points out of 100 against the five longest (NDCG@5; 95% interval "
        f"{low} to {high}), on {products} that the ranker never learned from."
    )
    return _over_all({NAMES[metric]: standing_of(leads[metric]) for metric in NAMES if metric in leads}, detail)


def standing_of(lead: Mapping[str, Any]) -> Standing:
    """Words one row of the figures. The verdict and the charts both use this, so that they cannot disagree."""
    if not lead["has_interval"]:
        return "too few products"
    return "ahead" if lead["lead_low"] > 0 else "behind" if lead["lead_high"] < 0 else "no clear gap"


def _over_all(standings: Mapping[str, Standing], detail: str) -> Verdict:
    """The headline claims no more than the charts show together."""
    named = {kind: [name for name, one in standings.items() if one == kind] for kind in get_args(Standing)}
    ahead, behind = len(named["ahead"]), len(named["behind"])
    parts = [f"{kind} in {listed(names)}" for kind, names in named.items() if names]
    details = [detail, f"By measure: {'; '.join(parts)}."] if len(parts) > 1 else [detail]
    task = "at finding the reviews that shoppers vote for"
    if ahead and behind:
        return Verdict("doubtful", f"Partly ahead of longest first {task}, and partly behind.", details)
    if not ahead and not behind:
        return Verdict("doubtful", f"No clear gap to longest first {task}.", details)
    clear, side = ahead or behind, "ahead of" if ahead else "behind"
    if 2 * clear <= len(standings):
        headline = f"Not clearly {side} longest first {task}: only {clear} of {len(standings)} measures"
        return Verdict("doubtful", f"{headline} {'says' if clear == 1 else 'say'} so.", details)
    share = f", by {clear} of {len(standings)} measures" if clear < len(standings) else ""
    return Verdict("good" if ahead else "bad", f"{side.capitalize()} longest first {task}{share}.", details)
