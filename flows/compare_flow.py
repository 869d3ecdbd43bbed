"""The compare flow."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from flows.ingest_flow import ingest_step
from flows.reports.compare_report import tables_of, write_report
from flows.runtime.run import Run, step, workspace_flow
from flows.runtime.summary import Summary
from flows.settings.plan import Plan, Variant, variants_of
from flows.tasks.choice import recipe_of, require_votes, review_photos
from flows.tasks.preparation import training_features
from model.errors import UserError
from model.keys import fingerprint
from model.progress import log
from pipelines.comparison.results import Contender, results_of, store_results
from pipelines.comparison.trials import UNTRAINED, Trial, outcome
from pipelines.registry.models import Recipe
from pipelines.stages.features import Features
from pipelines.training.data_split import DataSplit
from pipelines.training.windows import judged_products


@step("trial")
def trial_step(run: Run, trial: Trial, force: bool) -> pa.Table:
    rows, is_new = outcome(run.workspace, trial, force)
    if trial.ranker not in UNTRAINED:
        run.summary.count("trials_run" if is_new else "trials_reused", 1)
    return rows


def _contender(run: Run, variant: Variant, plan: Plan, data_splits: list[DataSplit], force: bool) -> Contender:
    run, catalogue, ranker = run.varied(variant.changes), data_splits[0].catalogue, variant.ranker
    recipe = recipe_of(run.settings, catalogue)
    if ranker in UNTRAINED:
        features, seeds = Features(catalogue), 1
        recipe = Recipe(labels=recipe.labels, synthetic=recipe.synthetic)
    else:
        for data_split in data_splits:
            require_votes(run.settings, ranker, data_split)
        with run.workspace.lock("train"):
            features, seeds = training_features(run, catalogue, ranker)[0], plan.seeds
        recipe = recipe.shaping(ranker)

    trials: list[pa.Table] = []
    for seed in range(recipe.training.seed, recipe.training.seed + seeds):
        seeded = recipe.model_copy(update={"training": replace(recipe.training, seed=seed)})
        for data_split in data_splits:
            log.info("compare: %s, trial %d of %d", variant.name, len(trials) + 1, seeds * len(data_splits))
            trials.append(trial_step(run, Trial(ranker, seeded, features, data_split), force))
    return Contender(variant.name, ranker, recipe.model_dump_json(), pa.concat_tables(trials))


@workspace_flow("compare")
def compare(
    workspace: str, plan: Plan, out: str | None = None, force: bool = False, settings: dict[str, Any] | None = None
) -> Summary:
    """Trains and judges rankers, ablations and sweeps on one split. It changes no model and no ranking."""
    run = Run(workspace, settings)
    catalogue = ingest_step(run)
    has_photos = review_photos(run.settings, catalogue) > 0
    if not has_photos:  # Product photos alone change no score, so they are not worth detecting.
        run = run.varied({"photos.detector": "none"})
    data_splits = [
        DataSplit(catalogue, fold, plan.folds, plan.sample, plan.split == "dev") for fold in range(plan.folds or 1)
    ]
    if not any(judged_products(one, one.judged_split, run.settings.labels.relevant) for one in data_splits):
        raise UserError(
            f"No {plan.split} product has votes that tell its reviews apart, so there is nothing to compare on. "
            "Use --folds 5 or a larger --sample, lower labels.relevant, or name the votes with --map votes=COLUMN."
        )
    name = plan.name or fingerprint(plan.model_dump(), recipe_of(run.settings, catalogue).model_dump())[:8]
    folder = Path(out) if out else run.workspace.root / "comparisons" / name
    folder.mkdir(parents=True, exist_ok=True)

    variants = variants_of(plan, lambda changes: run.varied(changes).settings, has_photos, ~np.isnat(catalogue.newest))
    log.info("compare: %s", ", ".join(variant.name for variant in variants))
    found = results_of([_contender(run, variant, plan, data_splits, force) for variant in variants])

    synthetic = run.settings.sources.synthetic
    run.summary.tables = tables_of(found, variants, plan, synthetic)
    write_report(folder, run.summary.tables, found, variants, run.settings)
    facts = {"comparison": name, "finished_at": datetime.now(UTC).replace(tzinfo=None), "is_synthetic": synthetic}
    facts |= plan.model_dump(include={"split", "folds", "sample"})
    store_results(run.workspace, facts, found, run.settings.warehouse.wait_seconds)
    run.summary.notes.append(f"The comparison {name} is in the table compare_results, and with plots in {folder}")
    return run.finish()
