"""The workspace's models: one folder each, and a pointer to the current one."""

import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from model.context.records import RECORDS
from model.errors import UserError, first_line
from model.keys import file_key, fingerprint
from model.photos.detector import PhotoSettings
from model.rankers.interface import Ranker
from model.rankers.specs import RANKERS, RankerSpec, older_plus
from model.text.model_tokens import TextSettings
from pipelines.catalogue.contents import Contents
from pipelines.registry.card import Card, Current, Pointer, Trained, read_checked, write_checked
from pipelines.registry.recipe import Recipe
from pipelines.registry.statistics import StoredStatistics
from pipelines.registry.vector_table import VectorTable
from pipelines.sources.context import ContextReading
from pipelines.workspace import atomic
from pipelines.workspace.faults import TRANSIENT, writing_with_native_code
from pipelines.workspace.workspace import Workspace

ZERO = "premise-zero"
CARD = "model.json"
LABELS = "labels.npy"
READING = "reading"
TOPICS = "topics"
# A copy of the key by which its records know reviewers, for a workspace that borrows the model.
REVIEWER_KEY = RECORDS.with_name("key")
ID_DIGITS = 12
SAVED_ENDINGS = (".safetensors", ".json", ".txt")


P = TypeVar("P", bound=Pointer)


@dataclass(frozen=True)
class Model:
    folder: Path
    card: Card = field(compare=False)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def spec(self) -> RankerSpec:
        if self.card.ranker == "premise-plus" and self.card.vectors:
            return older_plus(is_screened=self.card.statistics is not None)
        return RANKERS[self.card.ranker]

    @property
    def text_settings(self) -> TextSettings | None:
        """How its texts are tokenized. None if it reads no tokens."""
        return self.card.recipe.text if self.card.recipe and "tokenize" in self.spec.stages else None

    @property
    def photo_settings(self) -> PhotoSettings | None:
        """How its photos are found and detected. None if it reads none, or if no review had one when it was trained."""
        return self.card.recipe.photos if self.card.recipe else None

    @property
    def has_network(self) -> bool:
        return (self.folder / "network.json").exists()

    @property
    def scoring_files(self) -> list[Path]:
        others = {self.folder / name for name in ("vectors", "statistics", READING, TOPICS)}
        files = [file for file in self.folder.rglob("*") if file.is_file() and file != self.folder / REVIEWER_KEY]
        return [file for file in files if not others & set(file.parents)]

    @property
    def reviewer_key(self) -> bytes | None:
        """None if it has no records."""
        path = self.folder / REVIEWER_KEY
        return path.read_bytes() if path.exists() else None

    def knows_reviewers_of(self, contents: Contents) -> bool:
        """False if its records and the catalogue have hashed the reviewers' ids with different keys."""
        key = self.reviewer_key
        return key is None or contents.fits_key(ContextReading(key).key_id)

    @property
    def own_columns(self) -> tuple[str, ...]:
        """The shop's own columns that its scores depend on."""
        return self.card.recipe.signals.columns if self.card.recipe and self.card.context else ()

    def suits(self, synthetic: bool) -> bool:
        """Tells whether it may rank such data. A model trained on synthetic reviews never ranks real ones."""
        return self.card.recipe is None or self.card.recipe.synthetic == synthetic

    def load(self) -> Ranker:
        self._require_own_files()
        ranker = self.spec.ranker
        try:
            return ranker.load(self.folder)
        except Exception as error:  # safetensors, LightGBM, torch and json each have errors of their own.
            if isinstance(error, UserError | MemoryError) or getattr(error, "errno", None) in TRANSIENT:
                raise
            raise self._damaged(first_line(error)) from error

    def require_intact(self) -> None:
        """The ids of the model, of its vectors and of its statistics are hashes of their files, and so checksums."""
        self._require_own_files()
        for name, stored in (("word vectors", self.vectors), ("statistics", self.statistics)):
            if stored and not stored.is_intact:
                raise self._damaged(f"its {name} differ from their checksum")

    def _require_own_files(self) -> None:
        # A folder that was renamed, as a worker's copy is, has lost its checksum.
        if not re.fullmatch(rf"{re.escape(self.card.ranker)}-[0-9a-f]{{{ID_DIGITS}}}", self.id):
            return
        files = [file for file in self.folder.iterdir() if file.is_file() and file.name not in (CARD, LABELS)]
        # A note that somebody left in the folder is no damage.
        usual = [file for file in files if file.suffix in SAVED_ENDINGS and not file.name.startswith((".", "README"))]
        if self.id != _id_of(usual, self.card) and self.id != _id_of(files, self.card):
            raise self._damaged("a file was changed, added or removed, so that they differ from their checksum")

    def _damaged(self, cause: str) -> UserError:
        return UserError(
            f"The model {self.folder} is damaged ({cause}). Restore it, or delete it and run `premise train`."
        )

    @property
    def vectors(self) -> VectorTable | None:
        return None if self.card.vectors is None else VectorTable(self.card.vectors, self.folder / "vectors")

    @property
    def statistics(self) -> StoredStatistics | None:
        """Those by which its reviews are screened. None if it reads whole texts."""
        return StoredStatistics(self.card.statistics, self.folder / "statistics") if self.card.statistics else None


@dataclass(frozen=True)
class RegistryState:
    """The stored models, as they were at one moment."""

    folder: Path
    models: Sequence[Model]  # the oldest first
    trained: Trained | None = None
    unreadable: Mapping[str, str] = field(default_factory=dict)  # by model id or file name, the error message

    def find(self, model_id: str | None) -> Model | None:
        return next((model for model in self.models if model.id == model_id), None)

    def newest(self, ranker: str, recipe: Recipe) -> Model | None:
        """Returns the last model of this ranker that was trained with these settings."""
        for model in reversed(self.models):
            card = model.card
            if card.ranker == ranker and card.recipe and recipe.is_met_by(card.recipe, ranker):
                return model
        return None


class Models:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.folder = workspace.models

    def get(self, model_id: str) -> Model:
        folder = self.folder / model_id
        if not (folder / CARD).is_file():
            raise UserError(f"The model {folder} is missing. Restore it, or run `premise train`.")
        return Model(folder, read_checked(folder / CARD, Card))

    def find(self, model_id: str | None) -> Model | None:
        return self.get(model_id) if model_id and (self.folder / model_id / CARD).is_file() else None

    def all(self) -> list[Model]:
        """Returns every model, the oldest first."""
        models = [self.get(card.parent.name) for card in self.folder.glob(f"[!.]*/{CARD}")]
        return sorted(models, key=lambda model: model.card.created_at)

    def current(self) -> Model | None:
        """The model that last ranked or was trained, which is the one that --model copies."""
        pointer = self._pointer("current.json", Current)
        return self.get(pointer.model) if pointer else None

    def earlier(self) -> list[Model]:
        """The models that were current before, the last one last."""
        pointer = self._pointer("current.json", Current)
        return [model for model in map(self.find, pointer.earlier if pointer else []) if model]

    def make_current(self, model: Model, undo: bool = False, passing: bool = False) -> None:
        """Moves the pointer to the model.

        With `undo`, the models that came after it leave the history, so that another rollback goes further back.
        With `passing`, the model is current for one run only, and never enters the history.
        """
        pointer = self._pointer("current.json", Current)
        history = list(pointer.earlier) if pointer else []
        if pointer and not pointer.passing:
            history.append(pointer.model)
        if history and history[-1] == model.id:
            passing = False
        if undo:
            history = history[: history.index(model.id)]
        elif not passing:
            history = [other for other in history if other != model.id]
        current = Current(model=model.id, earlier=history, passing=passing)
        write_checked(self.folder / "current.json", current.model_dump(mode="json"))

    def last_trained(self) -> Trained | None:
        return self._pointer("trained.json", Trained)

    def note_trained(self, trained: Trained) -> None:
        write_checked(self.folder / "trained.json", trained.model_dump(mode="json"))

    def state(self) -> RegistryState:
        """Reads every card. One that cannot be read is noted, since a run may not need it."""
        models = []
        unreadable = {}
        for card in self.folder.glob(f"[!.]*/{CARD}"):
            try:
                models.append(self.get(card.parent.name))
            except UserError as error:
                unreadable[card.parent.name] = str(error)
        trained = None
        try:
            trained = self.last_trained()
        except UserError as error:
            unreadable["trained.json"] = str(error)
        models.sort(key=lambda model: model.card.created_at)
        return RegistryState(self.folder, models, trained, unreadable)

    def untrained(self, ranker: str) -> Model:
        """Stores and returns the model of a ranker that has nothing to learn."""
        return self.add(RANKERS[ranker].ranker.load(self.folder), Card(ranker=ranker))

    def add(
        self, ranker: Ranker, card: Card, vectors: VectorTable | None = None, statistics: StoredStatistics | None = None
    ) -> Model:
        """Stores a model. Its id is a hash of all that its scores depend on, so an equal model reuses cached scores."""
        with atomic.draft_folder(self.folder) as draft:
            with writing_with_native_code():
                ranker.save(draft)
            folder = self.folder / _id_of([file for file in draft.iterdir() if file.is_file()], card)
            if (draft / RECORDS).exists():
                shutil.copyfile(self.workspace.reviewer_key, draft / REVIEWER_KEY)
            if vectors is not None:
                shutil.copytree(vectors.folder, draft / "vectors", copy_function=link_or_copy)
            if statistics is not None:
                shutil.copytree(statistics.folder, draft / "statistics")
            return self._install(draft, folder, card)

    def adopt(self, source: Path) -> Model:
        """Copies another workspace's current model here, and takes over the key by which it knows reviewers."""
        model = Models(Workspace(source)).current()
        if model is None:
            raise UserError(f"{source} holds no model. Give --model a workspace that has been ranked or trained.")
        if key := model.reviewer_key:
            atomic.write_bytes(self.workspace.reviewer_key, key)
        with atomic.draft_folder(self.folder) as draft:
            shutil.copytree(model.folder, draft, dirs_exist_ok=True, copy_function=shutil.copyfile)
            draft.chmod(self.folder.stat().st_mode)  # The source may be read-only.
            return self._install(draft, self.folder / model.id, model.card)

    def _pointer(self, name: str, kind: type[P]) -> P | None:
        pointer = read_checked(self.folder / name, kind) if (self.folder / name).exists() else None
        return pointer if pointer and (self.folder / pointer.model).exists() else None

    def _install(self, draft: Path, folder: Path, card: Card) -> Model:
        content = json.loads(card.model_dump_json())
        write_checked(draft / CARD, content)
        for file in draft.rglob("*"):
            if file.is_file():
                atomic.flush(file)
        try:
            draft.rename(folder)
        except OSError:
            if not folder.exists():
                raise
            write_checked(folder / CARD, content)
        return Model(folder, card)


def _id_of(files: list[Path], card: Card) -> str:
    hashes = [file_key(file).hex() for file in sorted(files)]
    photos = card.recipe and card.recipe.photos and card.recipe.photos.facts
    return f"{card.ranker}-{fingerprint(hashes, card.features, photos)[:ID_DIGITS]}"


def link_or_copy(source: str | Path, target: str | Path) -> None:
    """A table of vectors can be gigabytes, and is never changed in place."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
