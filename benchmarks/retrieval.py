"""The paper's appendix E, adapted: finds a description from a phone photo, and the reverse, by matching scores alone.

python benchmarks/retrieval.py WORKSPACE    (one that benchmarks/grocery.py made)
"""

import logging
import sys
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc
import torch
from torch import Tensor, nn

from flows.settings import settings_file
from flows.settings.settings import Settings
from model.examples import Examples, Inputs
from model.networks.batches import batch_of
from model.networks.train_loop import train_loop
from model.premise.matching import match, top_k
from model.premise.network import Premise
from model.ragged import positions_of
from pipelines.catalogue.ingest import ingest
from pipelines.engine.engine import Engine
from pipelines.registry.vectors import prepare_vectors
from pipelines.stages.embed_words import embed_words
from pipelines.stages.features import WITH_TEXT, Features
from pipelines.stages.regions import regions
from pipelines.stages.tokenize_words import tokenize_words
from pipelines.workspace.workspace import Workspace

STEPS = 200
# The linear layer starts at a slope that suits a sigmoid. A softmax over many candidates needs a steeper one.
SHARPNESS = 5


def own_photos(workspace: Workspace, settings: Settings) -> Examples:
    """The reviews whose photo shows their product."""
    engine, catalogue = Engine(workspace, settings.engine), ingest(workspace, settings.sources, settings.shards)
    tokens = tokenize_words(engine, catalogue, settings.text)[0]
    words = embed_words(engine, tokens, prepare_vectors(workspace, catalogue, tokens, settings.embedding))[0]
    features = Features(
        catalogue, tokens, words, regions(engine, catalogue, settings.photos.detection, settings.photos)
    )
    reviews = {bucket: catalogue.reviews(bucket, [*WITH_TEXT, "label"]) for bucket in catalogue.buckets}
    return features.examples({bucket: rows.filter(pc.field("label") > 0) for bucket, rows in reviews.items()})


def every_pair(network: Premise, examples: Examples, photos: np.ndarray) -> tuple[Tensor, Tensor]:
    """[descriptions, photos] scores, and the description of each photo."""
    batch = batch_of(examples, photos, network.device)
    text, pictures = network.text(network.tokens(batch)), network.photos(network.regions(batch))
    descriptions, reviews = np.repeat(np.arange(batch.products), len(photos)), np.tile(batch.reviews, batch.products)
    features = top_k([match(text.of(descriptions), pictures.of(reviews))], network.settings.top_k)
    return SHARPNESS * network.head(features).view(batch.products, -1), torch.as_tensor(batch.product_of)


def recalls(examples: Examples, is_test: np.ndarray, settings: Settings) -> Iterator[str]:
    torch.manual_seed(0)
    random, train = np.random.default_rng(0), np.flatnonzero(~is_test)
    inputs = Inputs(examples.word_vectors.shape[1], examples.region_features.shape[1], True, False)
    network = Premise(settings.network, inputs)
    network.calibrate(batch_of(examples, train, network.device))

    def losses() -> Iterator[Tensor]:
        while True:
            drawn = random.permutation(train)
            drawn = drawn[np.sort(np.unique(examples.product_of[drawn], return_index=True)[1])][:32]
            scores, owners = every_pair(network, examples, drawn)
            yield nn.functional.cross_entropy(scores.T, owners) + nn.functional.cross_entropy(scores, owners.argsort())

    train_loop(network, losses(), None, replace(settings.training, max_steps=STEPS))
    with torch.inference_mode():
        scores, owners = every_pair(network.eval(), examples, np.flatnonzero(is_test))
    is_right = owners == torch.arange(len(scores))[:, None]
    for name, found, right in (("photo to text", scores.T, is_right.T), ("text to photo", scores, is_right)):
        hits = right.gather(1, found.argsort(1, descending=True)).cumsum(1).clamp(max=1).float().mean(0)
        places = torch.arange(found.shape[1])
        chance = 1 - (1 - right.sum(1, keepdim=True) / (len(places) - places)).clamp(min=0).cumprod(1).mean(0)
        figures = ", ".join(f"R@{k} {100 * hits[k - 1]:.1f} (chance {100 * chance[k - 1]:.1f})" for k in (1, 5))
        yield f"{name}, {len(found)} queries among {len(places)}: {figures}"


def main(workspace: Workspace) -> None:
    settings = settings_file.load(workspace)
    examples = own_photos(workspace, settings)
    held_out = {
        "New photos of known products": positions_of(np.bincount(examples.product_of)) >= 3,
        "New products": examples.product_of % 4 == 0,
    }
    for title, is_test in held_out.items():
        print(title, *recalls(examples, is_test, settings), sep="\n  ", flush=True)


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    main(Workspace(sys.argv[1]))
