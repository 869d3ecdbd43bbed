"""Leaves in the shards only what the current catalogue and the models in use need. Hold the workspace alone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import pyarrow as pa

from model.keys import KEY
from model.photos.detector import PhotoSettings
from model.progress import log
from model.text import TextSettings
from pipelines.catalogue.catalogue import Catalogue, Catalogues
from pipelines.cleaning.compaction import compacted
from pipelines.cleaning.photos import clean_photos
from pipelines.engine.runner import JOBS
from pipelines.engine.staged_files import STAGED_FILES
from pipelines.registry.models import Model
from pipelines.registry.vectors import VectorTable, next_vectors
from pipelines.shards.folder import ShardFolder
from pipelines.shards.store import Store
from pipelines.stages.embed import WORDS_IN_A_PART, words_folder, words_in
from pipelines.stages.features import COLUMNS, Features
from pipelines.stages.regions import PHOTOS_IN_A_PART, USABLE, Photos, regions_folder
from pipelines.stages.sketches import sketches_folder
from pipelines.stages.tokens import tokens_folder
from pipelines.workspace.workspace import Workspace


def clean_shards(
    workspace: Workspace,
    catalogue: Catalogue,
    models: Sequence[Model],
    texts: Sequence[TextSettings],
    photos: Sequence[PhotoSettings],
    part_rows: int,
) -> None:
    """`texts` and `photos` are those that the next training would use."""
    shards = workspace.shard_folder
    Catalogues(shards).make_current(catalogue.id, keep=1)
    for leftovers in (JOBS, STAGED_FILES):
        shards.remove_folder(leftovers)

    recipes = [(model, model.card.recipe) for model in models if model.card.recipe and "text" in model.spec.tables]
    readers = [(text, next_vectors(workspace)) for text in texts]
    readers += [(recipe.text, model.vectors) for model, recipe in recipes]
    _clean_texts(shards, catalogue, readers, part_rows)

    detectors = [*photos, *(recipe.photos for _, recipe in recipes if recipe.photos)]
    live_photos = clean_photos(workspace, catalogue)
    for store in _kept(shards / "regions", (regions_folder(shards, settings) for settings in detectors)):
        compacted(store, lambda _: live_photos, PHOTOS_IN_A_PART[1] // 4)

    scores = shards / "scores"
    owners = {name: model for model in models for name in scores.folders() if name.startswith(f"{model.id}-")}
    for store in _kept(scores, (scores / name for name in owners)):
        compacted(store, partial(_score_keys, catalogue, owners[store.folder.name]), part_rows)

    for name in shards.sizes():
        if name.rpartition("/")[2].startswith("."):  # A killed writer's draft.
            shards.remove(name)


def _kept(stage: ShardFolder, wanted: Iterable[ShardFolder]) -> Iterator[Store]:
    """Removes the stage's other folders."""
    names = {folder.name for folder in wanted}
    for name in stage.folders():
        if name in names:
            log.info("clean: %s/%s", stage.name, name)
            yield Store.open(stage / name)
        else:
            stage.remove_folder(name)


def _clean_texts(
    shards: ShardFolder, catalogue: Catalogue, readers: list[tuple[TextSettings, VectorTable | None]], part_rows: int
) -> None:
    def text_keys(bucket: int) -> pa.Array:
        if bucket not in catalogue.buckets:
            return pa.array([], KEY)
        return catalogue.documents(bucket, ["text_key"])["text_key"].combine_chunks()

    for store in _kept(shards / "sketches", [sketches_folder(shards)]):
        compacted(store, text_keys, part_rows)
    stores = _kept(shards / "tokens", (tokens_folder(shards, settings) for settings, _ in readers))
    tokens = {store.folder: compacted(store, text_keys, part_rows) for store in stores}

    pairs = [(tokens_folder(shards, settings), table) for settings, table in readers if table]
    sources = {words_folder(shards, folder, table): tokens[folder] for folder, table in pairs if folder in tokens}
    for store in _kept(shards / "words", sources):
        _clean_words(store, sources[store.folder])


def _clean_words(store: Store, tokens: Store) -> None:
    """A rare word, such as a name, is part of a removed review's text."""
    names = [part.name for part in tokens.parts]
    words = words_in(tokens.folder, names)
    store = compacted(replace(store, inputs=()), lambda _: words, WORDS_IN_A_PART)
    if store.rows == len(words):
        store.commit([], store.covers, inputs=names)


def _score_keys(catalogue: Catalogue, model: Model, bucket: int) -> pa.Array | None:
    """With and without photos, since a run may switch them off. None if the catalogue's photos are not known yet."""
    if bucket not in catalogue.buckets:
        return pa.array([], KEY)
    views = [Features(catalogue)]
    if model.card.uses_photos and model.card.recipe and (settings := model.card.recipe.photos):
        lists = [name for name in catalogue.folder.sizes() if name.startswith(USABLE)]
        if not lists:
            return None
        views += [Features(catalogue, photos=Photos(Store(catalogue.folder), n, settings.max_photos)) for n in lists]
    reviews = catalogue.reviews(bucket, COLUMNS)
    return pa.concat_arrays([view.score_keys(bucket, reviews) for view in views])
