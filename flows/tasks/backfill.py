"""Publishes a range of past dates, one after another."""

from dataclasses import replace
from datetime import date, datetime, timedelta

from flows.runtime.decorators import step
from flows.runtime.run import Run
from flows.tasks.choice import Choice, ranking_choice
from flows.tasks.features import checker_for, with_photo_vectors
from flows.tasks.publish import flags_of_encoders, guard_step, pass_on, rules_of
from flows.tasks.selection import accepted, model_of, stored_decision
from flows.tasks.topics import topics_for
from model.errors import UserError
from model.progress import log
from pipelines.catalogue.catalogue import Catalogue
from pipelines.matching.checker import Checker
from pipelines.publishing.publish import RunFacts, publish
from pipelines.publishing.ranking_keys import settings_id
from pipelines.registry.choice import Purpose, select_named
from pipelines.stages.score import Scores
from pipelines.stages.topics import Topics
from pipelines.warehouse.history import PastRun, history_if_readable
from pipelines.workspace import atomic


def first_date(run: Run, catalogue: Catalogue, from_date: date, to_date: date) -> date:
    """Returns the first date of the range on which there was a review to rank."""
    first_day = catalogue.first_day or from_date
    if first_day > to_date:
        raise UserError(f"The first review was posted on {first_day}, after the range. Choose later dates.")
    if first_day > from_date:
        run.summary.notes.append(f"The range starts on {first_day}, when the first review was posted.")
    return max(from_date, first_day)


def guard_if_shown(run: Run, catalogue: Catalogue, to_date: date, force: bool) -> None:
    """Checks the sources if the backfill may replace a night's ranking or become the latest one."""
    if force or all(past.as_of <= to_date for past in history_if_readable(run.workspace.warehouse)):
        guard_step(run, catalogue)


def backfill_choice(run: Run, catalogue: Catalogue, model_id: str | None) -> Choice:
    """Returns the named model, or today's. The current model changes only if one has to be trained first."""
    if model_id is None:
        decision = stored_decision(run, catalogue)
    else:
        decision = accepted(select_named(run.models.state(), model_id))
    if decision is None:
        return ranking_choice(run, catalogue, Purpose.RANK)
    return Choice(model_of(run, catalogue, decision), decision.reason)


def publish_dates(run: Run, scores: Scores, reason: str, from_date: date, start: date, force: bool) -> None:
    """Publishes each date from `start` to that of the scores, but for those that are done already."""
    to_date = scores.as_of
    # What this same backfill finished before it was interrupted stays, even with force or with newer sources.
    note = run.workspace.notes / (f"backfill-{from_date}-{to_date}" + ("-forced" if force else ""))
    try:
        began = datetime.fromisoformat(note.read_text())
    except (FileNotFoundError, ValueError):  # Without a sound note, the backfill starts afresh.
        began = run.started_at
        atomic.write_text(note, began.isoformat())

    checker = checker_for(run, scores.features, scores.model, to_date)
    topics = topics_for(run, scores.model, checker)
    days = [start + timedelta(days=number) for number in range((to_date - start).days + 1)]
    nights_kept = 0
    run.summary.counts |= {"dates_ranked": 0, "dates_done_before": 0}
    for number, day in enumerate(days, 1):
        past = next((past for past in history_if_readable(run.workspace.warehouse) if past.as_of == day), None)
        if past and not past.is_backfill and not force and past.is_synthetic == run.settings.sources.synthetic:
            nights_kept += 1
        elif past and _is_done(past, scores, settings_id(scores, checker, topics, rules_of(run)), began, force):
            run.summary.count("dates_done_before", 1)
        else:
            log.info("backfill: %s, date %d of %d", day, number, len(days))
            publish_date_step(run, replace(scores, as_of=day), checker, topics, reason, force)
            # A review counts as scored on the first date that ranks it.
            later = {posted: count for posted, count in scores.newly_scored.items() if posted > day}
            scores = replace(scores, newly_scored=later)
    note.unlink(missing_ok=True)

    notes = run.summary.notes
    notes.insert(0, f"Backfilled {start} to {to_date} with {scores.model.id}, into {run.workspace.warehouse}")
    if nights_kept:
        notes.append(f"{nights_kept} of the dates were ranked on their night, and stay. --force replaces them.")


@step("publish")
def publish_date_step(
    run: Run, scores: Scores, checker: Checker | None, topics: Topics | None, reason: str, force: bool
) -> None:
    run_id = f"{run.id}:{scores.as_of}"
    facts = RunFacts(
        run_id, run.started_at, reason, run.settings.sources.synthetic, backfills=True, spares_nights=not force
    )
    checker = checker and with_photo_vectors(run, checker, scores.as_of)
    facts = facts._replace(flags=flags_of_encoders(run))
    pass_on(run, publish(run.engine, scores, facts, rules_of(run), checker, topics))
    run.summary.count("dates_ranked", 1)


def _is_done(past: PastRun, scores: Scores, made_by: str, began: datetime, force: bool) -> bool:
    """Tells whether an earlier backfill published the date just as this one would."""
    is_alike = (past.model_id, past.settings_id) == (scores.model.id, made_by)
    has_same_sources = past.catalogue_id == scores.features.catalogue.id
    return past.is_backfill and is_alike and (past.finished_at >= began or (has_same_sources and not force))
