"""Fits one model on one domain, and keeps of it only numbers: predictions, token weights and deletions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from sklearn.metrics import roc_curve

from model.progress import Progress
from model.study.deletion import deletions
from model.study.domain import Domain, LabelledTexts
from model.study.features import CONTEXT, GROUPS, Features
from model.study.svm import Design, Svm
from model.study.texts import Texts
from model.study.tfidf import Tfidf

BASELINES = ("constant", "length")
MODELS = (*BASELINES, "svm", "tfidf", "han", "bert")
WEIGHING = ("tfidf", "han", "bert")
MOST_DELETIONS = 2000
HAN_DEV_REVIEWS = 3000

# "dev", and "test/DOMAIN" for every domain: predicted values. "helpful": the classes of the domain's own test
# reviews. "weights": of their tokens. "deletion/*". "removed/GROUP/*", "added/GROUP/*", "category/NAME": ablations.
Outcome: TypeAlias = dict[str, np.ndarray]
Predict: TypeAlias = Callable[[Texts], np.ndarray]


@dataclass(frozen=True)
class BertSample:
    encoder: str
    train: int

    @property
    def dev(self) -> int:
        return self.train // 4

    @property
    def test(self) -> int:
        return self.train // 2


def fit(model: str, domain: Domain, domains: Sequence[Domain], features: Features, bert: BertSample) -> Outcome:
    """Fits the named model on `domain`, and evaluates it on the test reviews of all the `domains`."""
    train, dev = domain.train.labelled_texts, domain.dev.labelled_texts
    if model == "constant":
        return _evaluate(lambda texts: np.tile([train.values.mean(), 0], (len(texts), 1)), dev, domain, domains)
    if model in ("length", "svm"):
        svm = Svm(Design(features, train.texts), train, dev, GROUPS if model == "svm" else ["length"])
        outcome = _evaluate(svm.predict, dev, domain, domains)
        if model == "svm":
            outcome |= _ablations(svm, domain)
        return outcome
    if model == "tfidf":
        tfidf = Tfidf(train, dev)
        return _evaluate_with_weights(tfidf.predict, tfidf.weigh, dev, domain, domains)
    if model == "han":
        from model.study.han import fit_han

        network = fit_han(train, domain.dev.first(HAN_DEV_REVIEWS).labelled_texts)
        return _evaluate_with_weights(network.predict, network.weigh, dev, domain, domains)
    from model.study.bert import fit_bert

    dev = domain.dev.first(bert.dev).labelled_texts
    network = fit_bert(bert.encoder, domain.train.first(bert.train).labelled_texts, dev)
    return _evaluate_with_weights(network.predict, network.weigh, dev, domain, domains, bert.test)


def _evaluate(
    predict: Predict, dev: LabelledTexts, domain: Domain, domains: Sequence[Domain], most: int | None = None
) -> Outcome:
    """Predicts dev and every domain's test reviews. The class threshold maximises balanced accuracy on dev."""
    on_dev = predict(dev.texts)
    on_tests = {one.name: predict(one.test.first(most).texts) for one in domains}
    false_rate, true_rate, cuts = roc_curve(dev.helpful, on_dev[:, 1], drop_intermediate=False)
    # The first cut calls nothing helpful, which leaves precision undefined.
    cut = cuts[1:][(true_rate - false_rate)[1:].argmax()]
    values = {f"test/{name}": outputs[:, 0] for name, outputs in on_tests.items()}
    return values | {"dev": on_dev[:, 0], "helpful": on_tests[domain.name][:, 1] >= cut}


def _evaluate_with_weights(
    predict: Predict,
    weigh: Predict,
    dev: LabelledTexts,
    domain: Domain,
    domains: Sequence[Domain],
    most: int | None = None,
) -> Outcome:
    """Adds the test tokens' weights and the sentence deletions to what `_evaluate` returns."""
    outcome = _evaluate(predict, dev, domain, domains, most)
    texts = domain.test.first(most).texts
    weights = weigh(texts)
    deleted = deletions(predict, texts, outcome[f"test/{domain.name}"], weights, MOST_DELETIONS)
    return outcome | {"weights": weights} | {f"deletion/{name}": values for name, values in deleted.items()}


def _ablations(whole: Svm, domain: Domain) -> Outcome:
    """Refits the SVM without each group of features, with each group beside length, and without each category.

    The whole SVM has no context, so for that group it is the other way round: "removed" holds the SVM with it.
    """
    train = domain.train.labelled_texts
    dev = domain.dev.labelled_texts
    design = whole.design
    outcome = {}
    categories = [name for name in design.names if name in design.features.lexicon.names]
    progress = Progress("study", "ablations", len(GROUPS) + 1 + len(categories))
    if has_context := bool(domain.train.context.size):
        design.add_context(domain)
    for done, group in enumerate([*GROUPS, *[CONTEXT] * has_context], 1):
        others = [*GROUPS, CONTEXT] if group == CONTEXT else [other for other in GROUPS if other != group]
        variants = {"removed": Svm(design, train, dev, others, whole)}
        if group != "length":
            variants["added"] = Svm(design, train, dev, ["length", group])
        for change, svm in variants.items():
            found = _evaluate(svm.predict, dev, domain, [domain])
            outcome[f"{change}/{group}/values"] = found[f"test/{domain.name}"]
            outcome[f"{change}/{group}/helpful"] = found["helpful"]
        progress.reach(done)
    # Without the tokens, which would stand in for any category's words.
    made = Svm(design, train, dev, [group for group in GROUPS if group != "token"])
    outcome["all categories"] = made.values_without(None, train, domain.test.texts)
    for done, name in enumerate(categories, len(GROUPS) + 2):
        outcome[f"category/{name}"] = made.values_without(name, train, domain.test.texts)
        progress.reach(done)
    return outcome


def part_of(outcome: Outcome, prefix: str) -> Outcome:
    """Returns the entries whose keys start with `prefix`, without that prefix."""
    return {key.removeprefix(prefix): values for key, values in outcome.items() if key.startswith(prefix)}
