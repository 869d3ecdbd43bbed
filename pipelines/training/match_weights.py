"""Fits the weights that premise-plus gives to the matches, on the reviews of some train products."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from model.labels import votes_of
from model.rankers.plus import PlusRanker
from model.signals.exposure import exposure_of
from pipelines.catalogue.catalogue import product_numbers
from pipelines.matching.checker import Checker
from pipelines.stages.features import Features
from pipelines.training.data_split import DataSplit
from pipelines.training.evaluation import cheap_scores, waves_of
from pipelines.training.windows import first_products, judged_products

MOST_REVIEWS = 20_000


def with_match_weights(ranker: PlusRanker, features: Features, checker: Checker, data_split: DataSplit) -> PlusRanker:
    """Returns the ranker unchanged if nothing could be matched."""
    chosen = first_products(judged_products(data_split, "train", least=1, unvoted=True), MOST_REVIEWS)
    signals, residuals, product_ids = [], [], []
    for wave in waves_of(data_split, "train", [product.product_id for product in chosen]):
        for bucket, reviews in wave.items():
            exposure = exposure_of(data_split.catalogue.ages(reviews), product_numbers(reviews))
            votes = ranker.experts.unexposed(votes_of(reviews["votes"], reviews["label"]), exposure)
            has_split = pc.is_valid(reviews["split"]).to_numpy()
            signals.append(checker.check(bucket, reviews).signals[has_split])
            residuals.append((votes - cheap_scores(ranker, features, bucket, reviews))[has_split])
            product_ids += reviews["product_id"].filter(has_split).to_pylist()
    if all(np.isnan(some).all() for some in signals):
        return ranker
    products = np.unique(product_ids, return_inverse=True)[1]
    return replace(ranker, priors=ranker.priors.fitted(np.concatenate(signals), np.concatenate(residuals), products))
