"""The data before any model: how helpful reviews differ, and how votes grow with age."""

from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from scipy.stats import rankdata

from model.study.bootstrap import Bootstrap, Row, corrected, interval
from model.study.domain import Domain
from model.study.features import Features

# A feature that fewer reviews have is not tested.
LEAST_REVIEWS = 30
AGE_BINS = 8
WORD_EDGES = 2.0 ** np.arange(11)


class Shapes(NamedTuple):
    """What the plots of a domain need."""

    lengths: dict[str, np.ndarray]  # for helpful and unhelpful reviews, the share between each two WORD_EDGES
    ages: list[Row]  # mean votes, by the median age of a bin


def words_in(domain: Domain) -> np.ndarray:
    return np.concatenate([pc.count_substring_regex(one.texts.written, r"\S+").to_numpy() for one in domain.splits])


def domain_row(domain: Domain) -> Row:
    dated = ~np.isnan(domain["age"])
    by_age = np.array([np.nan])
    if dated.sum() >= LEAST_REVIEWS:
        ranks = (rankdata(domain[column][dated]) for column in ("age", "up_votes"))
        by_age = Bootstrap(domain["product_id"][dated]).correlation(*ranks)
    words = words_in(domain)
    helpful = domain["helpful"]
    return {
        "label": domain.label,
        "meaning": domain.meaning,
        "is_synthetic": domain.is_synthetic,
        "labelled_reviews": domain.labelled,
        "train_reviews": len(domain.train),
        "dev_reviews": len(domain.dev),
        "test_reviews": len(domain.test),
        "test_products": domain.test.bootstrap.products,
        "helpful_share": float(helpful.mean()),
        "helpful_words": float(np.median(words[helpful])),
        "unhelpful_words": float(np.median(words[~helpful])),
        **dict(zip(("age_spearman", "age_ci_low", "age_ci_high"), interval(by_age).values(), strict=True)),
    }


def contrast_rows(domain: Domain, features: Features) -> list[Row]:
    """Returns each feature's rank correlation with the label within products.

    Every feature outside the group `length` is compared at equal length.
    """
    measures = [features.of(reviews.texts) for reviews in domain.splits]
    names, groups, _ = measures[0]
    bootstrap = domain.bootstrap
    helpful = domain["helpful"]

    def ranks(values: np.ndarray) -> np.ndarray:
        return rankdata(values) / len(values) - 0.5

    sizes = ranks(np.concatenate([reviews.texts.sizes for reviews in domain.splits]))
    curves = bootstrap.within(np.vander(sizes, 4)[:, :-1])
    fitting = np.linalg.pinv(curves)
    label = bootstrap.within(ranks(domain["value"]))
    rows = []
    for column, (name, group) in enumerate(zip(names, groups, strict=True)):
        values = np.concatenate([one.values[:, column] for one in measures])
        if (values != np.median(values)).sum() < LEAST_REVIEWS:
            continue
        pair = [bootstrap.within(ranks(values)), label]
        if group != "length":
            pair = [one - curves @ (fitting @ one) for one in pair]
        means = {"helpful_mean": float(values[helpful].mean()), "unhelpful_mean": float(values[~helpful].mean())}
        tested = bootstrap.tested(bootstrap.correlation(*pair))
        if tested["value"] is not None:
            rows.append({"feature": str(name), "feature_group": str(group)} | means | tested)
    return corrected(rows)


def shapes_of(domain: Domain) -> Shapes:
    words = words_in(domain).clip(1, WORD_EDGES[-1])
    helpful = domain["helpful"]
    ages = domain["age"]
    classes = {"helpful": helpful, "unhelpful": ~helpful}
    lengths = {name: np.histogram(words[among], WORD_EDGES)[0] / among.sum() for name, among in classes.items()}
    dated = ~np.isnan(ages)
    by_age = []
    if dated.sum() >= LEAST_REVIEWS:
        bins = np.searchsorted(np.quantile(ages[dated], np.arange(1, AGE_BINS) / AGE_BINS), ages)
        for number in np.unique(bins[dated]):
            among = dated & (bins == number)
            votes = interval(domain.bootstrap.mean(domain["up_votes"], among))
            by_age.append({"days": float(np.median(ages[among]))} | votes)
    return Shapes(lengths, by_age)
