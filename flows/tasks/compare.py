"""The steps of a comparison: its splits, its trials, and its report."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pyarrow as pa

from flows.reports.compare_report import tables_of, write_report
from flows.runtime.decorators import step
from flows.runtime.run import Run
from flows.settings.outputs import require_free
from flows.settings.plan import Plan, Variant, variants_of
from flows.settings.recipe import recipe_of, review_photos
from flows.tasks.features import training_features
from model.errors import UserError
from model.keys import fingerprint
from model.progress import log
from model.rankers.specs import RANKERS
from pipelines.catalogue.catalogue import Catalogue
from pipelines.comparison.results import Contender, Results, store_results
from pipelines.comparison.trials import UNTRAINED, Trial, outcome
from pipelines.registry.choice import too_few_votes_for
from pipelines.registry.recipe import Recipe
from pipelines.stages.features import Features
from pipelines.training.data_split import DataSplit
from pipelines.training.train import Prepared
from pipelines.training.windows import judged_products
from pipelines.workspace.workspace import Workspace


def splits_to_compare_on(run: Run, catalogue: Catalogue, plan: Plan) -> list[DataSplit]:
    """Returns the catalogue's own split, or one for each fold."""
    for_choosing = plan.split == "dev"
    splits = [DataSplit(catalogue, fold, plan.folds, plan.sample, for_choosing) for fold in range(plan.folds or 1)]
    if not any(judged_products(one, one.judged_split, run.settings.labels.relevant) for one in splits):
        raise UserError(
            f"No {plan.split} product has votes that tell its reviews apart, so there is nothing to compare on. "
            "Use --folds 5 or a larger --sample, lower labels.relevant, or name the votes with --map votes=COLUMN."
        )
    return splits


def variants_to_compare(run: Run, catalogue: Catalogue, plan: Plan) -> list[Variant]:
    has_photos = review_photos(run.settings, catalogue) > 0
    has_dates = not np.isnat(catalogue.newest)
    variants = variants_of(plan, lambda changes: run.varied(changes).settings, has_photos, has_dates)
    log.info("compare: %s", ", ".join(variant.name for variant in variants))
    return variants


def comparison_folder(run: Run, catalogue: Catalogue, plan: Plan, out: str | None) -> tuple[str, Path]:
    """Returns the comparison's name and folder. The folder is made now, so that a bad --out fails before the trials."""
    name = (
        plan.name
        or fingerprint(plan.model_dump(exclude={"is_paper"}), recipe_of(run.settings, catalogue).model_dump())[:8]
    )
    folder = Path(out) if out else run.workspace.root / "comparisons" / name
    require_free(run.workspace, folder / "results.md", run.overrides)
    folder.mkdir(parents=True, exist_ok=True)
    return name, folder


def run_trials(run: Run, variant: Variant, plan: Plan, splits: list[DataSplit], force: bool) -> Contender:
    """Trains and evaluates one variant with each seed on each split."""
    run = run.varied(variant.overrides)
    catalogue = splits[0].catalogue
    recipe = recipe_of(run.settings, catalogue)
    if variant.ranker in UNTRAINED:
        prepared = Prepared(Features(catalogue))
        recipe = Recipe(labels=recipe.labels, synthetic=recipe.synthetic)
        seeds = 1
    else:
        least_label = recipe.training.least_positive(recipe.labels.relevant)
        needs_labels = RANKERS[variant.ranker].needs_labels
        if needs_labels and not all(judged_products(split, "train", least_label) for split in splits):
            raise UserError(too_few_votes_for(variant.ranker, least_label).reason)
        with run.workspace.lock("train"):
            prepared = training_features(run, catalogue, variant.ranker)
        recipe = recipe.for_ranker(variant.ranker)
        seeds = plan.seeds if needs_labels else 1

    trials: list[pa.Table] = []
    for seed in range(recipe.training.seed, recipe.training.seed + seeds):
        seeded = recipe.model_copy(update={"training": replace(recipe.training, seed=seed)})
        for split in splits:
            log.info("compare: %s, trial %d of %d", variant.name, len(trials) + 1, seeds * len(splits))
            trials.append(trial_step(run, Trial(variant.ranker, seeded, prepared, split), force))
    return Contender(variant.name, variant.ranker, recipe.model_dump_json(), pa.concat_tables(trials))


@step("trial")
def trial_step(run: Run, trial: Trial, force: bool) -> pa.Table:
    # Not in an experiment's shards, which cleaning removes.
    rows, is_new = outcome(Workspace(run.workspace.root, run.settings.shards.url), trial, force)
    if trial.ranker not in UNTRAINED:
        run.summary.count("trials_run" if is_new else "trials_reused", 1)
    return rows


def report_comparison(run: Run, name: str, folder: Path, plan: Plan, variants: list[Variant], found: Results) -> None:
    """Writes the results into the summary, the folder and the warehouse."""
    synthetic = run.settings.sources.synthetic
    run.summary.tables = tables_of(found, variants, plan, synthetic)
    write_report(folder, run.summary.tables, found, variants, run.settings)
    facts = {"comparison": name, "finished_at": datetime.now(UTC).replace(tzinfo=None), "is_synthetic": synthetic}
    facts |= plan.model_dump(include={"split", "folds", "sample"})
    store_results(run.workspace, facts, found, run.settings.warehouse.wait_seconds)
    run.summary.notes.append(f"The comparison {name} is in the table compare_results, and with plots in {folder}")
