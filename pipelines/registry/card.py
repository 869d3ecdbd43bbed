"""The JSON files of models/: each model's card, and the pointers to models."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from model.errors import UserError, first_line, require_format
from pipelines.registry.recipe import Recipe
from pipelines.shards.checksums import sealed, unsealed
from pipelines.workspace import atomic

MODEL_FORMAT = 6
# It decides when retraining is due, and never a score.
UNCHECKED = ("created_at",)

Stored = TypeVar("Stored", bound=BaseModel)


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
    context: list[str] = []  # the names of what it reads besides content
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


def write_checked(path: Path, content: dict[str, Any]) -> None:
    atomic.write_text(path, json.dumps(sealed(content, UNCHECKED), indent=2, ensure_ascii=False))


def read_checked(path: Path, kind: type[Stored]) -> Stored:
    try:
        content = json.loads(path.read_bytes())
        require_format(f"The model file {path}", content["format"], MODEL_FORMAT)
        return kind(**unsealed(content, UNCHECKED))
    except (ValueError, KeyError, TypeError) as error:
        remedy = (
            "delete its folder and run `premise train`" if kind is Card else "delete it, and a model is chosen anew"
        )
        raise UserError(f"{path} is damaged ({first_line(error)}). Restore it, or {remedy}.") from error
