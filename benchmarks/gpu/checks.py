"""The work that is compared. All of it is done by the code in model/ that a night runs."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from benchmarks.gpu import synthetic
from benchmarks.gpu.synthetic import REGION_SIZE, WORD_SIZE, Shop
from model.device import best_device
from model.encoders.photo_encoder import PhotoEncoder
from model.encoders.sentence_encoder import SentenceEncoder
from model.examples import Inputs, TrainingData, Window
from model.networks.scoring import logits_of
from model.networks.settings import NetworkSettings, TrainingSettings
from model.networks.train_loop import prepared
from model.photos.batches import Batcher
from model.photos.detector import PhotoSettings
from model.photos.loading import load_detector
from model.plus.held_out import HeldOut
from model.plus.training import train_network
from model.premise.network import Premise
from model.premise.training import train
from model.ragged import centred, owners_of
from model.reading.fitting import fit_reader
from model.signals.record import Signals
from model.signals.stacking import Stack
from model.zero.matching import MATCH_SIGNALS, unmatched
from model.zero.scores import JUNK_SIGNALS, MATCH_WEIGHTS
from model.zero.telling import PASSAGE_SIGNALS

INPUTS = Inputs(WORD_SIZE, REGION_SIZE, product_text=True, product_photos=True)

Work = Callable[[], np.ndarray]
OnPhotos = Callable[[Sequence[Path]], Sequence[object]]


class Check(NamedTuple):
    amount: str
    load: Callable[[], Work]  # Loads a model on `best_device()`. Its work returns the rows that are compared.
    load_for_photos: Callable[[], OnPhotos] | None = None
    photos: Sequence[Path] = ()


def sentence_encoder(shop: Shop) -> Check:
    name, texts = synthetic.write_sentence_encoder(shop), shop.texts[:256]

    def load() -> Work:
        encoder = SentenceEncoder(name, best_device(), "float32")
        return lambda: _with_differences(encoder.encode(texts))

    return Check(f"{len(texts)} texts", load)


def distilling(shop: Shop) -> Check:
    name, documents = synthetic.write_sentence_encoder(shop), pa.array(shop.texts)
    stars = np.array([float(review["rating"]) for review in shop.reviews])

    def work(encoder: SentenceEncoder) -> np.ndarray:
        reader, _ = fit_reader(documents, stars, len(documents), encoder, encoder.encode, encoder.encode_alone)
        # Rounding may turn the reader's basis, so its vectors are compared in the encoder's space.
        return reader.read(documents, 0, encoder.encode).vectors @ reader.basis.T

    amount = f"{len(documents):,} reviews and the examples"
    return Check(amount, lambda: partial(work, SentenceEncoder(name, best_device(), "float32")))


def photo_encoder(shop: Shop) -> Check:
    name = synthetic.write_photo_encoder(shop)
    return _on_photos(shop, lambda: PhotoEncoder(name, best_device(), "float32").encode, np.ravel)


def detr(shop: Shop) -> Check:
    settings = PhotoSettings(weights=synthetic.write_detr(shop), size=shop.size.detected_pixels)
    # Rounding may reorder the regions, so their mean is compared.
    return _on_photos(
        shop,
        lambda: Batcher(load_detector(settings, best_device())).detect,
        lambda regions: regions.features.mean(0, dtype=np.float32),
    )


def _on_photos(shop: Shop, load: Callable[[], OnPhotos], row_of: Callable[..., np.ndarray]) -> Check:
    photos = shop.photos()

    def work(read: OnPhotos) -> np.ndarray:
        found = read(photos)
        if statuses := [one for one in found if isinstance(one, str)]:
            raise ValueError(f"a synthetic photo got the status {statuses[0]!r}")
        return _with_differences(np.array([row_of(one) for one in found]))

    return Check(f"{len(photos)} photos", lambda: partial(work, load()), load_for_photos=load, photos=photos)


def plus_training(shop: Shop) -> Check:
    """The signals are random, and votes follow length, the experts' score and one of the matches."""
    random, lists, reviews = np.random.default_rng(0), Stack(), 10 * len(shop.reviews)
    owners = owners_of(random.integers(0, 7, reviews))
    matches = unmatched(reviews)._replace(
        signals=MATCH_WEIGHTS.centres + random.normal(0, 0.1, (reviews, len(MATCH_SIGNALS))),
        owners=owners,
        sizes=np.full(len(owners), 50),
        counts=np.ones(len(owners)),
        passages=random.random((len(owners), len(PASSAGE_SIGNALS)), np.float32),
    )
    length, experts, noise = random.normal(size=(3, reviews))
    votes = 0.4 * (length + experts + noise) + np.bincount(owners, matches.passages[:, 0] - 0.5, reviews)
    lists.products = np.arange(reviews) // 20
    lists.grades = np.floor(centred(votes, lists.products) + 1).clip(-1, 4).astype(int)
    cheap = Signals(JUNK_SIGNALS, np.column_stack([np.exp(5 + length), np.zeros((reviews, 2))]))

    def work() -> np.ndarray:
        network, trust = train_network(lists, cheap, matches, HeldOut(experts, np.zeros(reviews), votes), seed=0)
        return _one_row(network.terms(matches).sum(1) + network.content * length + trust * experts)

    return Check(f"{reviews:,} reviews", lambda: work)


def premise_scoring(shop: Shop) -> Check:
    data = _training_data(shop)
    examples = data.train[0].load().examples

    def load() -> Work:
        network, _ = prepared(lambda: Premise(NetworkSettings(), INPUTS), data, TrainingSettings())
        return lambda: _one_row(logits_of(network, examples))

    return Check(f"{len(examples.reviews):,} reviews", load)


def premise_training(shop: Shop) -> Check:
    data = _training_data(shop)
    settings = TrainingSettings(max_steps=shop.size.steps, batch_products=min(32, shop.size.products))

    def work() -> np.ndarray:
        # A GPU would drop other values than the CPU, from the same seed.
        network = train(lambda: Premise(NetworkSettings(dropout=0), INPUTS), data, settings)
        return _one_row(logits_of(network, data.train[0].load().examples))

    return Check(f"{settings.max_steps} steps, then scoring", lambda: work)


def _training_data(shop: Shop) -> TrainingData:
    sample = shop.sample()
    return TrainingData([Window(len(sample.grades), lambda: sample)], [], INPUTS, relevant=2)


def _one_row(scores: np.ndarray) -> np.ndarray:
    """It is centred, since only the differences of scores rank."""
    return (scores - scores.mean())[None]


def _with_differences(rows: np.ndarray) -> np.ndarray:
    """Seeded weights give all inputs much the same vector, so each one's difference from the mean must agree too."""
    return np.vstack([rows, rows - rows.mean(0, dtype=np.float32)])


CHECKS: dict[str, Callable[[Shop], Check]] = {
    "sentence encoder": sentence_encoder,
    "distilling the reader": distilling,
    "photo encoder": photo_encoder,
    "DETR": detr,
    "training premise-plus": plus_training,
    "scoring with PREMISE": premise_scoring,
    "training PREMISE": premise_training,
}
