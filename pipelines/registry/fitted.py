"""What is fitted on a catalogue and kept in a folder of a model, outside its id: its reading and its topics."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np
import pyarrow as pa
from pydantic import BaseModel, Field
from safetensors.numpy import load_file, save

from model.errors import UserError, first_line, require_format
from model.keys import key_of, keys_of, seeds_of
from pipelines.catalogue.catalogue import Catalogue
from pipelines.registry.choice import REFIT_FACTOR
from pipelines.registry.models import RegistryState, link_or_copy
from pipelines.workspace import atomic


class FitCard(BaseModel):
    format: int
    id: str = ""  # a hash of the arrays and of `facts`, which also names the arrays' file
    catalogue: str
    reviews: int
    fitted_at: datetime = Field(default_factory=lambda: datetime.now(UTC))

    @property
    def facts(self) -> object:
        """What the card adds to the arrays."""
        raise NotImplementedError


C = TypeVar("C", bound=FitCard)


@dataclass(frozen=True)
class Fitted(Generic[C]):
    """The folder NAME holds the card NAME.json and one file of arrays."""

    folder: Path
    card: C

    name: ClassVar[str]
    card_type: ClassVar[type[Any]]

    @classmethod
    def within(cls, parent: Path) -> Self | None:
        file = parent / cls.name / f"{cls.name}.json"
        if not file.exists():
            return None
        try:
            card = cls.card_type.model_validate_json(file.read_bytes())
        except ValueError as error:
            raise cls._damaged(file.parent, error) from error
        require_format(f"The file {file}", card.format, cls.card_type.model_fields["format"].default)
        return cls(file.parent, card)

    @classmethod
    def written(cls, parent: Path, card: C, arrays: dict[str, np.ndarray], catalogue: Catalogue) -> Self:
        arrays = arrays | {"products": np.sort(_product_hashes(catalogue))}
        content = save({name: np.ascontiguousarray(array) for name, array in arrays.items()})
        stored = cls(parent / cls.name, card.model_copy(update={"id": _id_of(content, card)}))
        atomic.write_bytes(stored.file, content)
        return stored._committed()

    @property
    def file(self) -> Path:
        return self.folder / f"{self.card.id}.safetensors"

    def copied_to(self, parent: Path) -> Self:
        copy = type(self)(parent / self.name, self.card)
        with atomic.draft_folder(parent) as draft:
            link_or_copy(self.file, draft / self.name)
            atomic.flush(draft / self.name)
            copy.folder.mkdir(exist_ok=True)
            (draft / self.name).replace(copy.file)
        return copy._committed()

    def is_outdated(self, catalogue: Catalogue, registry: RegistryState, is_pinned: bool) -> bool:
        """It stays from night to night, until a model is trained or the catalogue has become another one."""
        card = self.card
        if card.catalogue == catalogue.id:
            return False
        newer = [model.card for model in registry.models if model.card.created_at > card.fitted_at]
        is_retrained = any(other.recipe and other.catalogue != card.catalogue for other in newer)
        fewer, more = sorted([card.reviews, catalogue.size])
        is_known = np.isin(_product_hashes(catalogue), self.arrays()["products"])
        known_share = np.average(is_known, weights=catalogue.index["reviews"].to_numpy())
        return (is_retrained and not is_pinned) or more >= REFIT_FACTOR * fewer or known_share < 1 / REFIT_FACTOR

    def arrays(self) -> dict[str, np.ndarray]:
        try:
            with pa.memory_map(str(self.file)) as file:
                if _id_of(file.read_buffer(), self.card) != self.card.id:
                    raise ValueError("its files differ from their checksum")
            return load_file(self.file)
        except Exception as error:  # safetensors has errors of its own.
            raise self._damaged(self.folder, error) from error

    def _committed(self) -> Self:
        atomic.write_text(self.folder / f"{self.name}.json", self.card.model_dump_json(indent=2))
        for file in set(self.folder.glob("*.safetensors")) - {self.file}:
            file.unlink()
        return self

    @classmethod
    def _damaged(cls, folder: Path, error: Exception) -> UserError:
        remedy = f"Delete it, and the next run fits the {cls.name} again."
        return UserError(f"{folder} is damaged ({first_line(error)}). {remedy}")


def _id_of(content: bytes, card: FitCard) -> str:
    return key_of(content, repr(card.facts).encode()).hex()[:16]


def _product_hashes(catalogue: Catalogue) -> np.ndarray:
    return seeds_of(keys_of(catalogue.index["product_id"].combine_chunks().cast(pa.binary())).to_pylist())
