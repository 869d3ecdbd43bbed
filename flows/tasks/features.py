"""Runs the stages whose output a ranker and the checks of its pages read."""

from dataclasses import asdict, replace
from datetime import date
from functools import partial

from flows.runtime.decorators import step
from flows.runtime.run import Run
from flows.settings.recipe import detection_settings, review_photos, text_settings
from flows.tasks.reading import reader_for, reading_for
from flows.tasks.selection import zero_model
from model.photos.detector import PhotoSettings
from model.rankers.specs import RANKERS
from pipelines.catalogue.catalogue import Catalogue
from pipelines.matching.checker import Checker
from pipelines.matching.pictured import photos_to_encode
from pipelines.photos.addresses import PRIVATE
from pipelines.photos.files import NOT_FETCHED
from pipelines.photos.statuses import OK
from pipelines.registry.choice import AUTO_TRAINS
from pipelines.registry.models import REVIEWER_KEY, Model
from pipelines.registry.reading import StoredReader
from pipelines.registry.statistics import StoredStatistics, prepare_statistics
from pipelines.registry.vector_table import VectorTable
from pipelines.registry.vectors import prepare_vectors
from pipelines.shards.store import Store
from pipelines.stages.embed_words import embed_words
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.features import Features
from pipelines.stages.photo_vectors import encode_photos, photo_store
from pipelines.stages.regions import regions
from pipelines.stages.screen import screen
from pipelines.stages.tokenize_words import tokenize_words
from pipelines.stages.usable_photos import Photos, found_photos
from pipelines.training.train import Prepared

HINTS = {
    "missing": "A relative path starts at the folder of the file that names it.",
    PRIVATE: "If that host is yours, add its address to photos.allowed_networks.",
}


def stages_of(run: Run, model: Model | None) -> frozenset[str]:
    """Returns the stages whose output the model reads, or without one those of the ranker that is set."""
    ranker = run.settings.ranker
    return (model.spec if model else RANKERS[AUTO_TRAINS if ranker == "auto" else ranker]).stages


def features_for(run: Run, catalogue: Catalogue, model: Model) -> Features:
    """Prepares a stored model's input, by the settings that it was trained with."""
    model.require_intact()  # Even if every score is cached, so that damage is told on the night that it is there.
    if not model.knows_reviewers_of(catalogue.contents):
        run.warn(
            f"The records of {model.id} were made with another {run.workspace.reviewer_key.name}, so every reviewer "
            f"counts as new. Copy {model.folder / REVIEWER_KEY} to that file, or run `premise train`."
        )
    tokens = tokenize_words_step(run, catalogue, model) if model.text_settings else None
    words = embed_words_step(run, tokens, model.vectors) if tokens and model.vectors else None
    screened = screen_step(run, catalogue, model.statistics) if model.statistics else None
    # This runs even if every photo failed in training, so that they are tried again and the failure stays in sight.
    photos = None
    if model.photo_settings:
        find = regions_step if "regions" in model.spec.stages else _photos
        photos = find(run, catalogue, detection_settings(run.settings, model))
    return Features(catalogue, tokens, words, photos if model.card.uses_photos else None, screened)


def checker_for(run: Run, features: Features, model: Model, as_of: date | None) -> Checker | None:
    """Returns what checks a model's pages. One without statistics of its own is checked with premise-zero's."""
    if not model.spec.is_checked:
        return None
    catalogue = features.catalogue
    screened = features.screened
    if screened is None:
        statistics = zero_model(run, catalogue).statistics
        assert statistics is not None
        screened = screen_step(run, catalogue, statistics)
    return _checker(run, catalogue, screened, model, as_of)


def training_features(run: Run, catalogue: Catalogue, ranker: str) -> Prepared:
    """Prepares a new model's input, by the run's own settings. Hold the lock `train`."""
    spec = RANKERS[ranker]
    stages = spec.stages
    detection = run.settings.photos.detection
    tokens = tokenize_words_step(run, catalogue, None) if "tokenize" in stages else None
    photos = None
    if "photos" in spec.tables:
        photos = (regions_step if "regions" in stages else _photos)(run, catalogue, detection)
    vectors = vectors_for(run, catalogue, tokens) if tokens and "embed" in stages else None
    words = embed_words_step(run, tokens, vectors) if tokens and vectors else None
    if not review_photos(run.settings, catalogue):
        if photos and photos.statuses:
            run.summary.notes.append("No review has a photo at hand to match the product photos with.")
        photos = None
    if "screen" not in stages:
        return Prepared(Features(catalogue, tokens, words, photos), vectors)

    statistics = prepare_statistics(run.workspace, catalogue)
    screened = screen_step(run, catalogue, statistics)
    checker = _checker(run, catalogue, screened, None, None)
    return Prepared(Features(catalogue, tokens, words, photos, screened), vectors, statistics, checker)


def _checker(run: Run, catalogue: Catalogue, screened: Store, model: Model | None, as_of: date | None) -> Checker:
    if not run.settings.encoders.enabled:
        return Checker(Features(catalogue, screened=screened))
    reading = reading_for(run, catalogue, model)
    photos = _photos(run, catalogue, detection_settings(run.settings, model))
    return with_photo_vectors(run, Checker(Features(catalogue, photos=photos, screened=screened), reading), as_of)


def with_photo_vectors(run: Run, checker: Checker, as_of: date | None) -> Checker:
    """Encodes the photos that are matched on that date, or without a date among all reviews."""
    if checker.features.photos:
        encoder = EncoderSource.of_photos(run.settings.encoders, run.workspace)
        # If the encoder fails, the vectors of earlier nights still serve.
        run.trying(encoder, lambda: encode_photos_step(run, checker.features, encoder, as_of))
        checker = replace(checker, photo_vectors=photo_store(run.workspace, encoder))
    return replace(checker, failed=tuple(sorted(source.id for source in run.encoder_failures)))


@step("encode-photos")
def encode_photos_step(run: Run, features: Features, encoder: EncoderSource, as_of: date | None) -> None:
    keys = photos_to_encode(features, as_of)
    new = encode_photos(run.engine, features.catalogue, keys, encoder, run.settings.photos.device)
    run.summary.count("photos_encoded", new)


@step("screen")
def screen_step(run: Run, catalogue: Catalogue, statistics: StoredStatistics) -> Store:
    screened, new = screen(run.engine, catalogue, statistics)
    run.summary.count("texts_screened", new)
    return screened


@step("tokenize-words")
def tokenize_words_step(run: Run, catalogue: Catalogue, model: Model | None, force: bool = False) -> Store:
    tokens, new = tokenize_words(run.engine, catalogue, text_settings(run.settings, model), force)
    run.summary.count("texts_split_into_words", new)
    return tokens


def vectors_for(run: Run, catalogue: Catalogue, tokens: Store, force: bool = False) -> VectorTable:
    """Returns the word vectors for a new network. Hold the lock `train`."""
    with run.workspace.lock("reading"):
        reader = None
        if run.settings.encoders.enabled and run.settings.embedding.path is None:
            reader = reader_for(run, catalogue, None, EncoderSource.of_text(run.settings.encoders, run.workspace))
        return vectors_step(run, catalogue, tokens, reader, force)


@step("network-vectors")
def vectors_step(
    run: Run, catalogue: Catalogue, tokens: Store, reader: StoredReader | None, force: bool
) -> VectorTable:
    return prepare_vectors(run.workspace, catalogue, tokens, run.settings.embedding, force, reader)


@step("embed-words")
def embed_words_step(run: Run, tokens: Store, vectors: VectorTable, force: bool = False) -> Store:
    words, new = embed_words(run.engine, tokens, vectors, force)
    run.summary.count("words_embedded", new)
    return words


@step("regions")
def regions_step(run: Run, catalogue: Catalogue, detection: PhotoSettings, force: bool = False) -> Photos | None:
    if detection.detector == "none":
        run.summary.count("photos_detected", 0)
        return None
    in_pool = None
    if run.pools.has_own("regions"):
        in_pool = partial(run.pools.run, "regions", {"force": force, "detection": asdict(detection)})
    photos = regions(run.engine, catalogue, detection, run.settings.photos, force, in_pool)
    return _noted(run, photos)


@step("photos")
def photos_step(run: Run, catalogue: Catalogue, max_photos: int) -> Photos:
    return _noted(run, found_photos(run.workspace, catalogue, max_photos, run.settings.photos))


def _photos(run: Run, catalogue: Catalogue, detection: PhotoSettings) -> Photos | None:
    """Finds the photos without a detector, unless this run has found them already or no review has any."""
    if not review_photos(run.settings, catalogue):
        return None
    if found := run.photos.get(detection.max_photos):
        return replace(found, regions=None)
    return photos_step(run, catalogue, detection.max_photos)


def _noted(run: Run, photos: Photos) -> Photos:
    run.photos[photos.max_photos] = photos
    if run.settings.photos.download:
        run.summary.count("photos_downloaded", photos.downloaded)
    if photos.regions:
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
