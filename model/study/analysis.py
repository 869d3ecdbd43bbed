"""Turns the outcomes of one domain's fits into the rows of the study's tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from model.study import scores
from model.study.agreement import agreement_rows
from model.study.bootstrap import Row
from model.study.deletion import deletion_rows
from model.study.description import Shapes, contrast_rows, domain_row, shapes_of
from model.study.domain import Domain, Reviews
from model.study.examples import examples, listed_words
from model.study.features import Features
from model.study.fits import WEIGHING, BertSample, Outcome, part_of
from model.study.weights import Weights

TABLES = ("domains", "scores", "leads", "ablations", "contrasts", "weights", "agreements", "errors", "deletions")


@dataclass(frozen=True)
class Analysis:
    name: str
    tables: dict[str, list[Row]]
    shapes: Shapes
    words: dict[tuple[str, str], list[str]]
    examples: list[Row]
    models: list[str]
    predicting: set[str]  # those that do better than chance

    @property
    def about(self) -> Row:
        return self.tables["domains"][0]

    def rows(self, table: str, **equal: object) -> list[Row]:
        """Returns the rows of a table whose columns have the given values."""
        return [row for row in self.tables[table] if all(row[column] == value for column, value in equal.items())]

    def score(self, model: str, metric: str, tested_on: str | None = None) -> Row:
        sample = "bert" if model == "bert" else "test"
        return self.rows("scores", model=model, metric=metric, tested_on=tested_on or self.name, sample=sample)[0]


def analyse(
    domain: Domain, domains: Sequence[Domain], outcomes: dict[str, Outcome], features: Features, bert: BertSample
) -> Analysis:
    """Computes every table of the study for one domain."""
    tables: dict[str, list[Row]] = {table: [] for table in TABLES}
    values = {model: outcome[f"test/{domain.name}"] for model, outcome in outcomes.items()}
    tests = {model: domain.test.first(len(predicted)) for model, predicted in values.items()}

    # BERT is evaluated on the first test reviews only, so every other model is evaluated on those as well.
    samples: dict[str, int | None] = {"test": None}
    if "bert" in outcomes:
        samples["bert"] = bert.test
    for sample, most in samples.items():
        evaluated = {model: outcome for model, outcome in outcomes.items() if model != "bert" or sample == "bert"}
        test = domain.test.first(most)
        own = {}
        for model, outcome in evaluated.items():
            own[model] = scores.figures(test, values[model][:most], outcome["helpful"][:most])
            rows = scores.score_rows(test, own[model])
            tables["scores"] += _with(rows, model=model, tested_on=domain.name, sample=sample)
        for other in domains:
            if other is not domain:
                tables["scores"] += _with(_transfer_rows(evaluated, other, most), sample=sample)
        tables["leads"] += _with(scores.lead_rows(test, own), sample=sample)
        if sample == "test":
            tables["ablations"] = scores.ablation_rows(test, outcomes["svm"], own)
    predicting = {row["model"] for row in tables["leads"] if _beats_chance(row)}
    for model, test in tests.items():
        tables["errors"] += _with(scores.error_rows(test, values[model]), model=model)

    weights = {
        model: Weights(tests[model], outcomes[model]["weights"], model) for model in outcomes if model in WEIGHING
    }
    words = {model: found.by_word() for model, found in weights.items()}
    categories = {}
    for model, found in weights.items():
        rows = found.by_category(features.lexicon)
        categories[model] = {row["name"]: row["value"] for row in rows}
        tables["weights"] += _with(rows + found.by_place(), model=model, model_predicts=model in predicting)
    categories["ablation"] = {row["name"]: row["value"] for row in tables["ablations"] if row["kind"] == "category"}
    word_lifts = {}
    for model, by_word in words.items():
        word_lifts[model] = {word: row["lift"] for word, row in by_word.items()}
    tables["agreements"] = agreement_rows({"categories": categories, "words": word_lifts})
    deletions = {model: part_of(outcomes[model], "deletion/") for model in weights}
    tables["deletions"] = deletion_rows(domain.test, deletions)
    tables["contrasts"] = contrast_rows(domain, features)

    # A model that has learned nothing still weighs some words more than others.
    meaningful = set(predicting)
    if "svm" in predicting:
        meaningful.add("ablation")
    for row in tables["ablations"]:
        row["is_significant"] &= "ablation" in meaningful
    for row in tables["weights"]:
        row["is_significant"] &= row["model"] in meaningful
    for row in tables["agreements"]:
        row["is_significant"] &= {row["first_source"], row["second_source"]} <= meaningful

    chosen = _best_on_dev(domain.dev, outcomes)
    encoder: Row = {"encoder": None, "bert_reviews": None}
    if "bert" in outcomes:
        encoder = {"encoder": bert.encoder, "bert_reviews": min(bert.train, len(domain.train))}
    tables["domains"] = [domain_row(domain) | {"chosen_model": chosen} | encoder]
    read_by_all = min(tests.values(), key=len)
    shown = examples(read_by_all, values[chosen][: len(read_by_all)], weights)
    return Analysis(domain.name, tables, shapes_of(domain), listed_words(words), shown, list(outcomes), predicting)


def _beats_chance(lead: Row) -> bool:
    """Returns whether this is a model's significant lead in Pearson's r over the constant, on its own sample."""
    is_over_constant = (lead["baseline"], lead["metric"]) == ("constant", "pearson")
    is_own_sample = (lead["sample"] == "bert") == (lead["model"] == "bert")
    return is_over_constant and is_own_sample and lead["is_significant"] and lead["value"] > 0


def _transfer_rows(outcomes: dict[str, Outcome], other: Domain, most: int | None) -> list[Row]:
    """Evaluates one domain's models on another domain's test reviews."""
    rows = []
    test = other.test.first(most)
    for model, outcome in outcomes.items():
        if model != "constant":
            metrics = scores.correlations(test, outcome[f"test/{other.name}"][:most])
            rows += _with(scores.score_rows(test, metrics), model=model, tested_on=other.name)
    return rows


def _best_on_dev(dev: Reviews, outcomes: dict[str, Outcome]) -> str:
    """Returns the model that correlates best on dev, among those that read more than length and saw all of dev."""
    models = [model for model in ("svm", "tfidf", "han") if model in outcomes]
    return max(models, key=lambda m: np.nan_to_num(dev.bootstrap.correlation(outcomes[m]["dev"], dev["value"])[0]))


def _with(rows: list[Row], **columns: object) -> list[Row]:
    return [row | columns for row in rows]
