"""Runs the stages whose output a ranker reads: tokenize, embed and regions."""

from dataclasses import asdict
from functools import partial

from flows.runtime.pools import has_own_pool, run_in_pool
from flows.runtime.run import Run, step
from flows.settings.recipe import detection_settings, review_photos, text_settings
from model.photos.detector import PhotoSettings
from model.rankers.specs import RANKERS
from pipelines.catalogue.catalogue import Catalogue
from pipelines.photos.addresses import PRIVATE
from pipelines.photos.files import NOT_FETCHED
from pipelines.registry.models import Model
from pipelines.registry.vectors import VectorTable, prepare_vectors
from pipelines.shards.store import Store
from pipelines.stages.embed import embed
from pipelines.stages.features import Features
from pipelines.stages.regions import OK, Photos, regions
from pipelines.stages.tokens import tokenize

HINTS = {
    "missing": "A relative path starts at the folder of the file that names it.",
    PRIVATE: "If that host is yours, add its address to photos.allowed_networks.",
}


def features_for(run: Run, catalogue: Catalogue, model: Model) -> Features:
    """Prepares a stored model's input, by the settings that it was trained with."""
    tokens = tokenize_step(run, catalogue, model) if model.text_settings else None
    words = embed_step(run, tokens, model.vectors) if tokens and model.vectors else None
    # This runs even if every photo failed in training, so that they are tried again and the failure stays in sight.
    photos = regions_step(run, catalogue, detection_settings(run.settings, model)) if model.photo_settings else None
    return Features(catalogue, tokens, words, photos if model.card.uses_photos else None)


def training_features(run: Run, catalogue: Catalogue, ranker: str) -> tuple[Features, VectorTable | None]:
    """Prepares a new model's input and word vectors, by the run's own settings. Hold the lock `train`."""
    stages = RANKERS[ranker].stages
    tokens = tokenize_step(run, catalogue, None) if "tokenize" in stages else None
    photos = regions_step(run, catalogue, run.settings.photos.detection) if "regions" in stages else None
    vectors = vectors_step(run, catalogue, tokens) if tokens and "embed" in stages else None
    words = embed_step(run, tokens, vectors) if tokens and vectors else None
    if not review_photos(run.settings, catalogue):
        if photos and photos.statuses:
            run.summary.notes.append("No review has a photo at hand to match the product photos with.")
        photos = None
    return Features(catalogue, tokens, words, photos), vectors


@step("tokenize")
def tokenize_step(run: Run, catalogue: Catalogue, model: Model | None, force: bool = False) -> Store:
    tokens, new = tokenize(run.engine, catalogue, text_settings(run.settings, model), force)
    run.summary.count("texts_tokenized", new)
    return tokens


@step("word-vectors")
def vectors_step(run: Run, catalogue: Catalogue, tokens: Store, force: bool = False) -> VectorTable:
    return prepare_vectors(run.workspace, catalogue, tokens, run.settings.embedding, force)


@step("embed")
def embed_step(run: Run, tokens: Store, vectors: VectorTable, force: bool = False) -> Store:
    words, new = embed(run.engine, tokens, vectors, force)
    run.summary.count("words_embedded", new)
    return words


@step("regions")
def regions_step(run: Run, catalogue: Catalogue, detection: PhotoSettings, force: bool = False) -> Photos | None:
    if detection.detector == "none":
        run.summary.count("photos_detected", 0)
        return None
    in_pool = None
    if has_own_pool(run, "regions"):
        in_pool = partial(run_in_pool, run, "regions", {"force": force, "detection": asdict(detection)})
    photos = regions(run.engine, catalogue, detection, run.settings.photos, force, in_pool)
    if run.settings.photos.download:
        run.summary.count("photos_downloaded", photos.downloaded)
    run.summary.count("photos_detected", photos.detected)
    run.summary.counts["photos_usable"] = photos.statuses.get(OK, 0)
    _warn_of_failures(run, photos.statuses)
    return photos


def _warn_of_failures(run: Run, statuses: dict[str, int]) -> None:
    # Ingest has already warned of the URLs that are not fetched.
    failed = {status: count for status, count in statuses.items() if status not in (OK, NOT_FETCHED)}
    if not failed:
        return
    which = "Some photos" if statuses.get(OK) else "EVERY photo"
    kinds = "; ".join(f"{status}: {count:,}" for status, count in sorted(failed.items()))
    hints = ["The table photos lists them.", *(HINTS[status] for status in failed if status in HINTS)]
    run.warn(f"{which} failed ({kinds}), and reviews are ranked without them. {' '.join(hints)}")
