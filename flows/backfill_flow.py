"""The backfill flow."""

from dataclasses import replace
from datetime import date, datetime, timedelta
from typing import Any

import numpy as np

from flows.cli.arguments import require_range
from flows.ingest_flow import ingest_step
from flows.publish_flow import guard_step, rules_of
from flows.runtime.run import Run, step, workspace_flow
from flows.runtime.summary import Summary
from flows.score_flow import score_step
from flows.tasks.choice import Choice, standing_choice
from flows.tasks.preparation import features_for
from flows.train_flow import ranking_choice
from model.errors import UserError
from model.progress import log
from pipelines.catalogue.catalogue import Catalogue
from pipelines.publishing.publish import RunFacts, publish
from pipelines.stages.score import Scores
from pipelines.warehouse.history import PastRun, glance
from pipelines.workspace import atomic


@step("publish")
def publish_date_step(run: Run, scores: Scores, reason: str, force: bool) -> None:
    run_id, synthetic = f"{run.id}:{scores.as_of}", run.settings.sources.synthetic
    facts = RunFacts(run_id, run.started_at, reason, synthetic, backfills=True, spares_nights=not force)
    for flag in publish(run.workspace, scores, facts, rules_of(run.settings)).flags:
        run.flag(flag)
    run.summary.count("dates_ranked", 1)


@workspace_flow("backfill", alerts=True)
def backfill(
    workspace: str,
    from_date: date,
    to_date: date,
    model: str | None = None,
    force: bool = False,
    skip_guards: bool = False,
    settings: dict[str, Any] | None = None,
) -> Summary:
    """Ranks each date of a range with today's votes, and today's model unless one is named. It resumes."""
    run = Run(workspace, settings, to_date, skip_guards)
    require_range(from_date, to_date, run.started_at.date())
    catalogue = ingest_step(run)
    first_day = catalogue.first_day or from_date
    if first_day > to_date:
        raise UserError(f"The first review was posted on {first_day}, after the range. Choose later dates.")
    if first_day > from_date:
        run.summary.notes.append(f"The range starts on {first_day}, when the first review was posted.")
    if force or all(past.as_of <= to_date for past in glance(run.workspace.warehouse)):
        guard_step(run, catalogue)
    choice = _choice(run, catalogue, model)
    scores = score_step(run, features_for(run, catalogue, choice.model), choice.model)

    # What this same backfill finished before it was interrupted stays, even with force or with newer sources.
    note = run.workspace.notes / f"backfill-{from_date}-{to_date}{'-forced' * force}"
    if not note.exists():
        atomic.write_text(note, run.started_at.isoformat())
    began = datetime.fromisoformat(note.read_text())

    start, nights = max(from_date, first_day), 0
    days = [start + timedelta(days=number) for number in range((to_date - start).days + 1)]
    run.summary.counts |= {"dates_ranked": 0, "dates_done_before": 0}
    for number, day in enumerate(days, 1):
        past = next((past for past in glance(run.workspace.warehouse) if past.as_of == day), None)
        if past and not past.is_backfill and not force and past.is_synthetic == run.settings.sources.synthetic:
            nights += 1
        elif past and _is_done(past, run, scores, began, force):
            run.summary.count("dates_done_before", 1)
        else:
            log.info("backfill: %s, date %d of %d", day, number, len(days))
            publish_date_step(run, replace(scores, as_of=day), choice.reason, force)
            # A review counts as scored on the first date that ranks it.
            scores = replace(scores, anew=scores.anew[scores.anew.astype("datetime64[D]") > np.datetime64(day)])
    note.unlink(missing_ok=True)
    run.summary.notes.insert(
        0, f"Backfilled {start} to {to_date} with {choice.model.id}, into {run.workspace.warehouse}"
    )
    if nights:
        run.summary.notes.append(f"{nights} of the dates were ranked on their night, and stay. --force replaces them.")
    return run.finish()


def _choice(run: Run, catalogue: Catalogue, model_id: str | None) -> Choice:
    if model_id is None:
        return standing_choice(run, catalogue) or ranking_choice(run, catalogue, may_train=True)
    model = next((model for model in run.models.all() if model.id == model_id), None)
    if model is None:
        raise UserError(f"There is no model {model_id!r}. `premise models` lists their ids.")
    return Choice(model, "named in the backfill")


def _is_done(past: PastRun, run: Run, scores: Scores, began: datetime, force: bool) -> bool:
    is_alike = (past.model_id, past.settings_id) == (scores.model.id, rules_of(run.settings).id_for(scores))
    has_same_sources = past.catalogue_id == scores.features.catalogue.id
    return past.is_backfill and is_alike and (past.finished_at >= began or (has_same_sources and not force))
