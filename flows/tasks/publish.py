"""Checks the sources against the last night's, and publishes a ranking."""

from datetime import timedelta

from flows.runtime.decorators import step
from flows.runtime.run import Run
from model.display.control import SORT_NAMES
from pipelines.catalogue.catalogue import Catalogue
from pipelines.matching.checker import Checker
from pipelines.publishing import publish as stage
from pipelines.publishing.guards import guard, published
from pipelines.publishing.overrides_file import read_overrides
from pipelines.publishing.rules import Rules
from pipelines.stages.score import Scores
from pipelines.stages.topics import Topics


def rules_of(run: Run) -> Rules:
    settings = run.settings
    overrides = read_overrides(run.workspace.overrides)
    return Rules(
        settings.labels.relevant,
        settings.warehouse,
        settings.display,
        settings.guards,
        overrides,
        settings.control,
        run.edits,
    )


@step("guards")
def guard_step(run: Run, catalogue: Catalogue) -> None:
    """Stops the run if the sources look broken, before they are trained on. Publishing checks them again."""
    # A mistake in overrides.csv or topics.csv would otherwise show only after all the work.
    rules_of(run)
    check_guards(run, catalogue)


def check_guards(run: Run, catalogue: Catalogue) -> None:
    last, before = published(run.workspace.warehouse, catalogue, run.settings.sources.synthetic)
    guard(catalogue, last, before, run.settings.guards, run.started_at)


@step("publish")
def publish_step(
    run: Run,
    scores: Scores,
    checker: Checker | None,
    topics: Topics | None,
    reason: str,
    force: bool = False,
) -> None:
    settings = run.settings
    summary = run.summary
    flags = *summary.flags, *flags_of_encoders(run)
    facts = stage.RunFacts(run.id, run.started_at, reason, settings.sources.synthetic, flags=flags)
    report = stage.publish(run.engine, scores, facts, rules_of(run), checker, topics, force)
    pass_on(run, report)
    summary.counts = report.counts | summary.counts
    summary.metrics = report.metrics.to_pylist()
    summary.comparisons = report.comparisons.to_pylist()
    ranked = report.counts["reviews_ranked"]
    summary.notes.insert(0, f"Ranked {ranked:,} reviews as of {run.as_of}, into {run.workspace.warehouse}")
    if report.greatest_date > run.started_at.date() + timedelta(days=1):
        run.warn(
            f"top_reviews shows {report.greatest_date}, the greatest date, which lies in the future. "
            "The next run for today replaces it."
        )
    elif report.greatest_date != run.as_of:
        summary.notes.append(f"top_reviews still shows {report.greatest_date}, the greatest date.")
    if settings.control.share:
        summary.notes.append(
            f"About {settings.control.share:.0%} of the products are a control, and keep the shop's own sort "
            f"({SORT_NAMES[settings.control.sort]}). The report compares the two arms."
        )
    if flagged := report.counts["reviews_flagged"]:
        summary.notes.append(f"Reviews kept off the top of their page: {flagged:,}. The table review_flags says why.")
    if report.counts["reviews_hidden"]:
        by_stars = (
            f"{hidden:,} of {reviews:,} with {stars or 'no'} {'star' if stars == 1 else 'stars'}"
            for stars, hidden, reviews in report.hidden
        )
        summary.notes.append(
            f"Hidden by overrides.csv: {', '.join(by_stars)}. "
            "Hiding reviews for being critical is unlawful in many markets."
        )
    if report.critical:
        overall, on_top = report.critical
        summary.notes.append(
            f"Critical reviews (1 or 2 stars) are {on_top:.0%} of the top five shown, and {overall:.0%} of all, "
            "as a mean over products. The table star_mix has each product's."
        )
    if not summary.metrics:
        summary.notes.append("There are no metrics: no product has votes that tell its reviews apart.")


def flags_of_encoders(run: Run) -> tuple[str, ...]:
    failures = run.encoder_failures.values()
    return tuple(f"an encoder could not run, so reviews were checked without it. {why.rstrip('.')}" for why in failures)


def pass_on(run: Run, report: stage.Report) -> None:
    for flag in report.flags:
        run.flag(flag)
    for warning in report.warnings:
        run.warn(warning)
