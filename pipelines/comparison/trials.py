"""Trains and evaluates one ranker. A finished trial is kept in the shards, so a comparison can resume."""

import time
from dataclasses import dataclass

import pyarrow as pa

from model.keys import fingerprint
from model.metrics.baselines import BASELINES, YARDSTICKS
from pipelines.registry.recipe import Recipe
from pipelines.training.data_split import DataSplit
from pipelines.training.evaluation import Evaluation, evaluate, scoring_by
from pipelines.training.train import Prepared, data_fingerprint, fit
from pipelines.workspace.workspace import Workspace

VERSION = 5  # Raise it when a ranker's training changes, or stored trials are reused for the new code.
UNTRAINED = BASELINES | YARDSTICKS
COSTS = ("parameters", "step_milliseconds", "train_seconds", "reviews_per_second")


@dataclass(frozen=True)
class Trial:
    ranker: str
    recipe: Recipe
    prepared: Prepared
    data_split: DataSplit

    @property
    def file(self) -> str:
        """The name of the trial's stored result: a fingerprint of everything that affects it."""
        data_split = self.data_split.fold, self.data_split.folds, self.data_split.share
        split = "dev" if self.data_split.for_choosing else "test"
        checker = self.prepared.checker
        data = data_fingerprint(self.prepared.features), checker and checker.id
        facts = self.ranker, self.recipe.model_dump(), data, data_split, split
        return f"{fingerprint(VERSION, facts)}.parquet"


def outcome(workspace: Workspace, trial: Trial, force: bool) -> tuple[pa.Table, bool]:
    """Runs the trial or reads its stored result.

    Returns a row for each judged product and metric, and whether a ranker was trained.
    """
    evaluated_on = trial.data_split, trial.data_split.judged_split, trial.recipe.labels.relevant
    if trial.ranker in UNTRAINED:
        scorer = UNTRAINED[trial.ranker]
        evaluation = evaluate(lambda wave: scorer(pa.concat_tables(wave.values())), *evaluated_on)
        return _rows(trial, evaluation, {}), False

    folder = workspace.shard_folder / "trials"
    if folder.rows_in(trial.file) is not None and not force:
        return folder.read(trial.file), False
    started = time.perf_counter()
    ranker = fit(trial.ranker, trial.prepared, trial.data_split, trial.recipe, workspace)
    seconds = time.perf_counter() - started
    evaluation = evaluate(scoring_by(ranker, trial.prepared.features, trial.prepared.checker), *evaluated_on)
    costs = {"train_seconds": seconds, "reviews_per_second": evaluation.reviews / evaluation.seconds}
    if network := getattr(ranker, "network", None):
        costs["parameters"] = sum(parameter.numel() for parameter in network.parameters())
        costs["step_milliseconds"] = network.step_seconds and 1000 * network.step_seconds
    rows = _rows(trial, evaluation, costs)
    folder.write(trial.file, rows)
    return rows, True


def _rows(trial: Trial, judged: Evaluation, costs: dict[str, float]) -> pa.Table:
    rows = judged.metrics.select(["product_id", "metric", "value"])
    facts = {"seed": trial.recipe.training.seed} | {name: costs.get(name) for name in COSTS}
    for name, value in facts.items():
        rows = rows.append_column(name, pa.repeat(pa.scalar(value, pa.float64()), len(rows)))
    return rows
