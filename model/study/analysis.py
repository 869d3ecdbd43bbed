"""From the outcomes of one domain's fits to the rows of the study's tables."""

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
        return [row for row in self.tables[table] if all(row[column] == value for column, value in equal.items())]

    def score(self, model: str, metric: str, tested_on: str | None = None) -> Row:
        sample = "bert" if model == "bert" else "test"
        return self.rows("scores", model=model, metric=metric, tested_on=tested_on or self.name, sample=sample)[0]


def analyse(
    domain: Domain, domains: Sequence[Domain], outcomes: dict[str, Outcome], features: Features, bert: BertSample
) -> Analysis:
    tables: dict[str, list[Row]] = {table: [] for table in TABLES}
    values = {model: outcome[f"test/{domain.name}"] for model, outcome in outcomes.items()}
    tests = {model: domain.test.first(len(predicted)) for model, predicted in values.items()}

    # BERT is judged on the first test reviews only, so every other model is judged on those as well.
    samples = {"test": None} | ({"bert": bert.test} if "bert" in outcomes else {})
    for sample, most in samples.items():
        judged = {model: outcome for model, outcome in outcomes.items() if model != "bert" or sample == "bert"}
        test = domain.test.first(most)
        own = {m: scores.figures(test, values[m][:most], judged[m]["helpful"][:most]) for m in judged}
        for model, figures in own.items():
            rows = scores.score_rows(test, figures)
            tables["scores"] += _with(rows, model=model, tested_on=domain.name, sample=sample)
        for other in (one for one in domains if one is not domain):
            tables["scores"] += _with(_transfer_rows(judged, other, most), sample=sample)
        tables["leads"] += _with(scores.lead_rows(test, own), sample=sample)
        if sample == "test":
            tables["ablations"] = scores.ablation_rows(test, outcomes["svm"], own)
    predicting = {
        row["model"]
        for row in tables["leads"]
        if (row["baseline"], row["metric"]) == ("constant", "pearson")
        and (row["sample"] == "bert") == (row["model"] == "bert")
        and row["is_significant"]
        and row["value"] > 0
    }
    for model, test in tests.items():
        tables["errors"] += _with(scores.error_rows(test, values[model]), model=model)

    weights = {m: Weights(tests[m], outcomes[m]["weights"], m) for m in outcomes if m in WEIGHING}
    words = {model: found.by_word() for model, found in weights.items()}
    categories = {}
    for model, found in weights.items():
        rows = found.by_category(features.lexicon)
        categories[model] = {row["name"]: row["value"] for row in rows}
        tables["weights"] += _with(rows + found.by_place(), model=model, model_predicts=model in predicting)
    categories["ablation"] = {row["name"]: row["value"] for row in tables["ablations"] if row["kind"] == "category"}
    word_lifts = {model: {word: row["lift"] for word, row in own.items()} for model, own in words.items()}
    tables["agreements"] = agreement_rows({"categories": categories, "words": word_lifts})
    tables["deletions"] = deletion_rows(domain.test, {m: part_of(outcomes[m], "deletion/") for m in weights})
    tables["contrasts"] = contrast_rows(domain, features)

    # A model that has learned nothing still weighs some words more than others.
    meaningful = predicting | ({"ablation"} if "svm" in predicting else set())
    for row in tables["ablations"]:
        row["is_significant"] &= "ablation" in meaningful
    for row in tables["weights"]:
        row["is_significant"] &= row["model"] in meaningful
    for row in tables["agreements"]:
        row["is_significant"] &= {row["first_source"], row["second_source"]} <= meaningful

    chosen = _best_on_dev(domain.dev, outcomes)
    used = {"encoder": bert.encoder, "bert_reviews": min(bert.train, len(domain.train))}
    tables["domains"] = [
        domain_row(domain) | {"chosen_model": chosen} | (used if "bert" in outcomes else dict.fromkeys(used))
    ]
    read_by_all = min(tests.values(), key=len)
    shown = examples(read_by_all, values[chosen][: len(read_by_all)], weights)
    return Analysis(domain.name, tables, shapes_of(domain), listed_words(words), shown, list(outcomes), predicting)


def _transfer_rows(outcomes: dict[str, Outcome], other: Domain, most: int | None) -> list[Row]:
    rows, test = [], other.test.first(most)
    for model in (name for name in outcomes if name != "constant"):
        figures = scores.correlations(test, outcomes[model][f"test/{other.name}"][:most])
        rows += _with(scores.score_rows(test, figures), model=model, tested_on=other.name)
    return rows


def _best_on_dev(dev: Reviews, outcomes: dict[str, Outcome]) -> str:
    """Of the models that read more than length, and that saw all of dev."""
    models = [model for model in ("svm", "tfidf", "han") if model in outcomes]
    return max(models, key=lambda m: np.nan_to_num(dev.bootstrap.correlation(outcomes[m]["dev"], dev["value"])[0]))


def _with(rows: list[Row], **columns: object) -> list[Row]:
    return [row | columns for row in rows]
