"""The workspace's models: one folder each, and a pointer to the current one."""

import json
import os
import shutil
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import BaseModel, Field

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
from pipelines.registry.vectors import VectorTable
from pipelines.workspace import atomic
from pipelines.workspace.workspace import Workspace

MODEL_FORMAT = 2
CARD = "model.json"
LABELS = "labels.npy"


class Recipe(BaseModel):
    """The settings that shape a trained model. When they change, the model no longer stands for them."""

    text: TextSettings = TextSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    photos: PhotoSettings | None = None  # None if no review had a photo to detect
    network: NetworkSettings = NetworkSettings()
    training: TrainingSettings = TrainingSettings()
    labels: LabelSettings = LabelSettings()
    plus: PlusSettings = PlusSettings()
    encoder: EncoderSettings = EncoderSettings()
    synthetic: bool

    @property
    def hyperparameters(self) -> Hyperparameters:
        return Hyperparameters(self.network, self.training, self.plus, self.encoder)

    def shaping(self, ranker: str) -> Self:
        """With defaults in place of the tables that this ranker never reads."""
        return type(self)(synthetic=self.synthetic, **{table: getattr(self, table) for table in RANKERS[ranker].tables})


class Card(BaseModel):
    format: int = MODEL_FORMAT
    ranker: str
    recipe: Recipe | None = None  # None for a ranker that learns nothing
    trained_on: str | None = None  # a hash of the catalogue, its photos and the word vectors
    catalogue: str | None = None
    vectors: str | None = None
    features: str | None = None
    uses_photos: bool = False
    pairs: list[str] = []
    dev: dict[str, dict[str, float]] = {}  # ranker or baseline, then metric
    rival: str | None = None  # the model that this one had to match. Its figures are in `dev`, under its id
    by_policy: bool = False  # a night retrained it of its own accord, so a night may also remove it
    created_at: datetime = Field(default_factory=lambda: datetime.now(UTC))


class Pointer(BaseModel):
    format: int = MODEL_FORMAT
    model: str


class Current(Pointer):
    earlier: list[str] = []  # the models that were current before, the last one last
    passing: bool = False  # only one run's --set chose it, so it is nothing to go back to


class Trained(Pointer):
    """What `premise train` last made. With --set, that is not what the saved settings would make."""

    stands_for: Recipe  # the saved settings at the time
    named: bool  # the user named the ranker for that training, so `auto` leaves it be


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
        return RANKERS[self.card.ranker]

    @property
    def has_network(self) -> bool:
        return (self.folder / "network.json").exists()

    @property
    def scoring_files(self) -> list[Path]:
        vectors = self.folder / "vectors"
        return [file for file in self.folder.rglob("*") if file.is_file() and vectors not in file.parents]

    def suits(self, synthetic: bool) -> bool:
        """What was learned from generated reviews says nothing about real ones."""
        return self.card.recipe is None or self.card.recipe.synthetic == synthetic

    def load(self) -> Ranker:
        ranker = self.spec.ranker
        try:
            return ranker.load(self.folder)
        except Exception as error:  # safetensors, LightGBM, torch and json each have errors of their own.
            raise UserError(
                f"The model {self.folder} is damaged ({first_line(error)}). "
                "Restore it, or delete it and run `premise train`."
            ) from error

    @property
    def vectors(self) -> VectorTable | None:
        return None if self.card.vectors is None else VectorTable(self.card.vectors, self.folder / "vectors")


class Models:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.folder = workspace.models

    def get(self, model_id: str) -> Model:
        folder = self.folder / model_id
        if not (folder / CARD).is_file():
            raise UserError(f"The model {folder} is missing. Restore it, or run `premise train`.")
        return Model(folder, Card(**_read(folder / CARD)))

    def find(self, model_id: str | None) -> Model | None:
        return self.get(model_id) if model_id and (self.folder / model_id / CARD).is_file() else None

    def all(self) -> list[Model]:
        """The oldest first."""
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
        """With `undo`, the models that came after it leave the history, so that going back again goes further."""
        pointer = self._pointer("current.json", Current)
        history = [*pointer.earlier, *[pointer.model] * (not pointer.passing)] if pointer else []
        passing = passing and history[-1:] != [model.id]
        if not passing:
            history = history[: history.index(model.id)] if undo else [other for other in history if other != model.id]
        text = Current(model=model.id, earlier=history, passing=passing).model_dump_json(indent=2)
        atomic.write_text(self.folder / "current.json", text)

    def last_trained(self) -> Trained | None:
        return self._pointer("trained.json", Trained)

    def note_trained(self, trained: Trained) -> None:
        atomic.write_text(self.folder / "trained.json", trained.model_dump_json(indent=2))

    def newest(self, ranker: str, recipe: Recipe) -> Model | None:
        wanted = ranker, recipe.shaping(ranker)
        return next((m for m in reversed(self.all()) if (m.card.ranker, m.card.recipe) == wanted), None)

    def add(self, ranker: Ranker, card: Card, vectors: VectorTable | None = None) -> Model:
        """A model is named for all that its scores depend on, so training the same again changes no score's key."""
        with atomic.draft_folder(self.folder) as draft:
            ranker.save(draft)
            files = [file_key(file).hex() for file in sorted(draft.iterdir())]
            photos = card.recipe and card.recipe.photos and asdict(card.recipe.photos)
            folder = self.folder / f"{card.ranker}-{fingerprint(files, card.features, photos)[:12]}"
            if vectors is not None:
                shutil.copytree(vectors.folder, draft / "vectors", copy_function=_link_or_copy)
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
        pointer = kind(**_read(self.folder / name)) if (self.folder / name).exists() else None
        return pointer if pointer and (self.folder / pointer.model).exists() else None

    def _install(self, draft: Path, folder: Path, card: Card) -> Model:
        text = card.model_dump_json(indent=2)
        atomic.write_text(draft / CARD, text)
        for file in draft.rglob("*"):
            if file.is_file():
                atomic.flush(file)
        try:
            draft.rename(folder)
        except OSError:
            if not folder.exists():
                raise
            atomic.write_text(folder / CARD, text)
        return Model(folder, card)


def _read(path: Path) -> dict[str, Any]:
    try:
        content = json.loads(path.read_bytes())
    except ValueError as error:
        raise UserError(f"{path} is damaged ({error}). Restore it, or delete it and run `premise train`.") from error
    require_format(f"The model file {path}", content["format"], MODEL_FORMAT)
    return content


def _link_or_copy(source: str, target: str) -> None:
    """A table of vectors can be gigabytes, and is never changed in place."""
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
