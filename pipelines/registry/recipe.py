"""The settings that shape a trained model."""

from dataclasses import asdict
from typing import Any, Self

from pydantic import BaseModel, field_validator

from model.context.settings import SignalSettings
from model.labels import LabelSettings
from model.networks.settings import EncoderSettings, NetworkSettings, TrainingSettings
from model.photos.detector import PhotoSettings
from model.plus.settings import PlusSettings
from model.rankers.interface import Hyperparameters
from model.rankers.specs import RANKERS
from model.text.model_tokens import TextSettings
from model.vectors.settings import EmbeddingSettings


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
    signals: SignalSettings = SignalSettings()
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
        return Hyperparameters(self.network, self.training, self.plus, self.encoder, self.signals)

    def for_ranker(self, ranker: str) -> Self:
        """Returns the recipe with defaults in place of the tables that this ranker never reads."""
        return type(self)(synthetic=self.synthetic, **{table: getattr(self, table) for table in RANKERS[ranker].tables})

    def is_met_by(self, stored: "Recipe", ranker: str) -> bool:
        """Tells whether a model of that recipe has these settings, as far as the ranker reads them."""
        return self.synthetic == stored.synthetic and self._read_by(ranker) == stored._read_by(ranker)

    def _read_by(self, ranker: str) -> dict[tuple[str, str], Any]:
        spec = RANKERS[ranker]
        tables = {name: asdict(table) for name in spec.tables if (table := getattr(self, name))}
        values = {(name, key): value for name in tables for key, value in tables[name].items() if spec.reads(name, key)}
        values.pop(("photos", "is_distinct"), None)  # No user sets it.
        return values
