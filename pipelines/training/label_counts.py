"""Answers the questions that `select` asks about a catalogue's votes. Most nights ask none, so it reads on demand."""

from dataclasses import dataclass

from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.models import Model
from pipelines.registry.retraining import new_label_share
from pipelines.training.data_split import DataSplit
from pipelines.training.windows import judged_products


@dataclass(frozen=True)
class CatalogueLabels:
    catalogue: Catalogue

    @property
    def catalogue_id(self) -> str:
        return self.catalogue.id

    def judged_products(self, split: str, least_label: int) -> int:
        return len(judged_products(DataSplit(self.catalogue), split, least_label))

    def new_share(self, model: Model) -> float:
        return new_label_share(model, self.catalogue)
