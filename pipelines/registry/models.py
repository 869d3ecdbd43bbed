"""The workspace's models: one folder each, and a pointer to the current one."""

import json
import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, field_validator

from model.errors import UserError, first_line, require_format
from model.keys import file_key, fingerprint
from model.labels import LabelSettings
from model.networks.settings import EncoderSettings, NetworkSettings, TrainingSettings
from model.photos.detector import PhotoSettings
from model.plus.settings import PlusSettings
from model.rankers.interface import Hyperparameters, Ranker
from model.rankers.specs import RANKERS, RankerSpec
from model.text import TextSettings
from model.vectors.settings import EmbeddingSettings
from pipelines.registry.statistics import StoredStatistics
from pipelines.registry.vectors import VectorTable
from pipelines.shards.checksums import CHECKSUM, sealed, unsealed
from pipelines.workspace import atomic
from pipelines.workspace.faults import TRANSIENT, writing_with_native_code
from pipelines.workspace.workspace import Workspace

MODEL_FORMAT = 3
# Up to this format premise-plus read whole texts, and plus.matching was auto by default.
LAST_FORMAT_WITHOUT_SCREENING = 2
ZERO = "premise-zero"
CARD = "model.json"
LABELS = "labels.npy"
TOPICS = "topics"
ID_DIGITS = 12
SAVED_ENDINGS = (".safetensors", ".json", ".txt")
# It decides when retraining is due, and never a score.
UNCHECKED = ("created_at",)


class Recipe(BaseModel):
    """The settings that shape a trained model. When they change, another model is needed."""

    text: TextSettings = TextSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    photos: PhotoSettings | None = None  # None if no review had a photo to detect
    network: NetworkSettings = NetworkSettings()
    training: TrainingSettings = TrainingSettings()
    labels: LabelSettings = LabelSettings()
    plus: PlusSettings = PlusSettings()
    encoder: EncoderSettings = EncoderSettings()
    synthetic: bool

    @field_validator("photos", mode="before")
    @classmethod
    def _with_the_regions_of_its_time(cls, photos: Any) -> Any:
        """A stored recipe that does not mention `is_distinct` is from before Faster R-CNN's regions were distinct."""
        if isinstance(photos, dict) and photos.get("detector") == "faster-rcnn":
            return {"is_distinct": False} | photos
        return photos

    @property
    def hyperparameters(self) -> Hyperparameters:
        return Hyperparameters(self.network, self.training, self.plus, self.encoder)

    def shaping(self, ranker: str) -> Self:
        """Returns the recipe with defaults in place of the tables that this ranker never reads."""
        return type(self)(synthetic=self.synthetic, **{table: getattr(self, table) for table in RANKERS[ranker].tables})

    def is_met_by(self, stored: "Recipe", stored_format: int, ranker: str) -> bool:
        """Tells whether a model of that recipe has these settings. A default that has changed is no other setting."""
        if stored_format <= LAST_FORMAT_WITHOUT_SCREENING and (self.plus.matching, stored.plus.matching) == (
            None,
            "auto",
        ):
            stored = stored.model_copy(update={"plus": replace(stored.plus, matching=None)})
        if stored.photos:
            stored = stored.model_copy(update={"photos": replace(stored.photos, is_distinct=True)})
        return stored.shaping(ranker) == self.shaping(ranker)


class Card(BaseModel):
    """The content of model.json."""

    model_config = ConfigDict(serialize_by_alias=True)

    format: int = MODEL_FORMAT
    ranker: str
    recipe: Recipe | None = None  # None for length and random
    trained_on: str | None = None  # a hash of the catalogue, its photos and the word vectors
    catalogue: str | None = None
    vectors: str | None = None
    statistics: str | None = None
    reviews: int | None = None  # in the catalogue, when premise-zero's statistics were fitted
    features: str | None = None
    uses_photos: bool = False
    pairs: list[str] = []
    dev: dict[str, dict[str, float]] = {}  # ranker or baseline, then metric
    # The model that this one had to match on dev. Its metrics are in `dev`, under its id.
    champion: str | None = Field(default=None, alias="rival")
    by_policy: bool = False  # a night trained it because of [retrain], so a night may also remove it
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))


class Pointer(BaseModel):
    format: int = MODEL_FORMAT
    model: str


class Current(Pointer):
    earlier: list[str] = []  # the models that were current before, the last one last
    passing: bool = False  # it was chosen for one run with --set, so --rollback skips it


class Trained(Pointer):
    """The model that `premise train` last made. It is used for the saved settings, even if --set changed them."""

    stands_for: Recipe  # the saved settings at the time
    named: bool  # the user named the ranker for that training, so `auto` uses it without asking dev


P = TypeVar("P", bound=Pointer)
Stored = TypeVar("Stored", bound=BaseModel)


@dataclass(frozen=True)
class Model:
    folder: Path
    card: Card = field(compare=False)

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def spec(self) -> RankerSpec:
        return RANKERS[self.card.ranker]

    @property
    def stages(self) -> frozenset[str]:
        """The stages whose output it reads."""
        spec = self.spec
        if not spec.network_stages:
            return spec.stages
        if self.card.format <= LAST_FORMAT_WITHOUT_SCREENING:
            return spec.network_stages
        return spec.stages_with(self.card.recipe.plus) if self.card.recipe else spec.stages

    @property
    def text_settings(self) -> TextSettings | None:
        """How its texts are tokenized. None if it reads no tokens."""
        return self.card.recipe.text if self.card.recipe and "tokenize" in self.stages else None

    @property
    def photo_settings(self) -> PhotoSettings | None:
        """How its photos are found and detected. None if it reads none, or if no review had one when it was trained."""
        return self.card.recipe.photos if self.card.recipe else None

    @property
    def has_network(self) -> bool:
        return (self.folder / "network.json").exists()

    @property
    def scoring_files(self) -> list[Path]:
        others = {self.folder / "vectors", self.folder / "statistics", self.folder / TOPICS}
        return [file for file in self.folder.rglob("*") if file.is_file() and not others & set(file.parents)]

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
        """The ids of the model, of its vectors and of its statistics are hashes of their files, and so checksums.

        A card from before cards had a checksum of their own gains one here.
        """
        self._require_own_files()
        for name, stored in (("word vectors", self.vectors), ("statistics", self.statistics)):
            if stored and not stored.is_intact:
                raise self._damaged(f"its {name} differ from their checksum")
        card = json.loads((self.folder / CARD).read_bytes())
        if CHECKSUM not in card:
            with suppress(OSError):  # The folder may be read-only.
                _write(self.folder / CARD, card)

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
            if card.ranker == ranker and card.recipe and recipe.is_met_by(card.recipe, card.format, ranker):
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
        return Model(folder, _read(folder / CARD, Card))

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
        _write(self.folder / "current.json", current.model_dump(mode="json"))

    def last_trained(self) -> Trained | None:
        return self._pointer("trained.json", Trained)

    def note_trained(self, trained: Trained) -> None:
        _write(self.folder / "trained.json", trained.model_dump(mode="json"))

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
            folder = self.folder / _id_of(list(draft.iterdir()), card)
            if vectors is not None:
                shutil.copytree(vectors.folder, draft / "vectors", copy_function=_link_or_copy)
            if statistics is not None:
                shutil.copytree(statistics.folder, draft / "statistics")
            return self._install(draft, folder, card)

    def adopt(self, source: Path) -> Model:
        """Copies another workspace's current model here."""
        model = Models(Workspace(source)).current()
        if model is None:
            raise UserError(f"{source} holds no model. Give --model a workspace that has been ranked or trained.")
        with atomic.draft_folder(self.folder) as draft:
            shutil.copytree(model.folder, draft, dirs_exist_ok=True, copy_function=shutil.copyfile)
            draft.chmod(self.folder.stat().st_mode)  # The source may be read-only.
            return self._install(draft, self.folder / model.id, model.card)

    def _pointer(self, name: str, kind: type[P]) -> P | None:
        pointer = _read(self.folder / name, kind) if (self.folder / name).exists() else None
        return pointer if pointer and (self.folder / pointer.model).exists() else None

    def _install(self, draft: Path, folder: Path, card: Card) -> Model:
        content = json.loads(card.model_dump_json())
        _write(draft / CARD, content)
        for file in draft.rglob("*"):
            if file.is_file():
                atomic.flush(file)
        try:
            draft.rename(folder)
        except OSError:
            if not folder.exists():
                raise
            _write(folder / CARD, content)
        return Model(folder, card)


def _id_of(files: list[Path], card: Card) -> str:
    hashes = [file_key(file).hex() for file in sorted(files)]
    photos = card.recipe and card.recipe.photos and card.recipe.photos.facts
    return f"{card.ranker}-{fingerprint(hashes, card.features, photos)[:ID_DIGITS]}"


def _write(path: Path, content: dict[str, Any]) -> None:
    atomic.write_text(path, json.dumps(sealed(content, UNCHECKED), indent=2, ensure_ascii=False))


def _read(path: Path, kind: type[Stored]) -> Stored:
    try:
        content = json.loads(path.read_bytes())
        require_format(f"The model file {path}", content["format"], MODEL_FORMAT)
        return kind(**unsealed(content, UNCHECKED))
    except (ValueError, KeyError, TypeError) as error:
        remedy = (
            "delete its folder and run `premise train`" if kind is Card else "delete it, and a model is chosen anew"
        )
        raise UserError(f"{path} is damaged ({first_line(error)}). Restore it, or {remedy}.") from error


def _link_or_copy(source: str, target: str) -> None:
    """A table of vectors can be gigabytes, and is never changed in place."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
