"""All settings, and how a preset, premise.toml and one run's overrides combine."""

import difflib
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from pydantic import Field, ValidationError, field_validator, model_validator

from flows.settings.presets import OF_RANKERS, PRESETS, PUBLISHED
from model.context.settings import SignalSettings
from model.display.control import ControlSettings
from model.display.settings import DisplaySettings
from model.encoders.settings import FrozenEncoderSettings
from model.errors import UserError
from model.labels import LabelSettings
from model.metrics.baselines import YARDSTICKS
from model.networks.settings import EncoderSettings, NetworkSettings, TrainingSettings
from model.plus.settings import PlusSettings
from model.rankers.specs import RankerName
from model.text.model_tokens import TextSettings
from model.vectors.settings import EmbeddingSettings
from pipelines.catalogue.settings import ShardSettings
from pipelines.connections.urls import without_password
from pipelines.delivery.settings import ExportSettings
from pipelines.engine.settings import EngineSettings
from pipelines.photos.settings import PhotoSection
from pipelines.publishing.guards import GuardSettings
from pipelines.registry.retraining import RetrainSettings
from pipelines.sources.settings import SourceSettings
from pipelines.upgrade.settings import RETIRED_KEYS
from pipelines.warehouse.settings import WarehouseSettings
from pipelines.workspace.section import Section
from pipelines.workspace.state import is_state
from pipelines.workspace.toml_file import assign

NIGHTLY = "nightly-rank"
POOL = "premise"
GPU_POOL = "gpu"
POOL_NAME = r"^\w[\w.-]*$"


class PoolSettings(Section):
    regions: str = Field(default=POOL, pattern=POOL_NAME)
    encoders: str = Field(default=POOL, pattern=POOL_NAME)
    train: str = Field(default=POOL, pattern=POOL_NAME)


class ScheduleSettings(Section):
    hour: int = Field(default=2, ge=0, le=23)
    timezone: str = "UTC"
    overdue_hours: float = Field(default=30, gt=0)
    late_minutes: float = Field(default=60, ge=0.2)  # Prefect watches no shorter time

    @field_validator("timezone")
    @classmethod
    def _known_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError) as error:
            raise ValueError(f"{name!r} is no time zone; use a name such as Europe/Paris") from error
        return name


class PinSettings(Section):
    pinned: str | None = None
    copied_from: str | None = None  # No setting: --model saves it in state.json.


class NotifySettings(Section):
    blocks: tuple[Annotated[str, Field(pattern=r"^[\w-]+/[\w-]+$")], ...] = ()
    heartbeat_url: str | None = Field(default=None, pattern=r"^https?://\S+$")


class RetrySettings(Section):
    times: int = Field(default=2, ge=0)
    seconds: float = Field(default=5, ge=0)  # before the first; each later one waits four times as long


class CleanSettings(Section):
    every_nights: int = Field(default=7, ge=0)  # 0: never
    keep_models: int = Field(default=3, ge=0)


class ReportSettings(Section):
    nightly: bool = True


class Settings(Section):
    ranker: Literal["auto", RankerName] = "auto"
    preset: str | None = None
    sources: SourceSettings = SourceSettings()
    model: PinSettings = PinSettings()
    text: TextSettings = TextSettings()
    embedding: EmbeddingSettings = EmbeddingSettings()
    photos: PhotoSection = PhotoSection()
    labels: LabelSettings = LabelSettings()
    signals: SignalSettings = SignalSettings()
    network: NetworkSettings = NetworkSettings()
    training: TrainingSettings = TrainingSettings()
    plus: PlusSettings = PlusSettings()
    encoder: EncoderSettings = EncoderSettings()
    encoders: FrozenEncoderSettings = FrozenEncoderSettings()
    display: DisplaySettings = DisplaySettings()
    control: ControlSettings = ControlSettings()
    engine: EngineSettings = EngineSettings()
    pools: PoolSettings = PoolSettings()
    shards: ShardSettings = ShardSettings()
    warehouse: WarehouseSettings = WarehouseSettings()
    export: ExportSettings = ExportSettings()
    schedule: ScheduleSettings = ScheduleSettings()
    retrain: RetrainSettings = RetrainSettings()
    guards: GuardSettings = GuardSettings()
    notify: NotifySettings = NotifySettings()
    retry: RetrySettings = RetrySettings()
    clean: CleanSettings = CleanSettings()
    report: ReportSettings = ReportSettings()

    @field_validator("ranker", mode="before")
    @classmethod
    def _no_yardstick(cls, name: object) -> object:
        if isinstance(name, str) and name in YARDSTICKS:
            raise ValueError("no published score may use a date, so only `premise compare` takes it")
        return name

    @model_validator(mode="after")
    def _usable_preset(self) -> Self:
        if self.preset is not None and self.preset not in PRESETS:
            raise ValueError(f"there is no preset {self.preset!r}; the presets are {', '.join(PRESETS)}")
        if self.preset in PUBLISHED and self.embedding.path is None:
            raise ValueError(
                f"the preset {self.preset} needs the paper's word vectors: "
                "set embedding.path to GloVe-300d (Amazon) or a fastText .bin (Lazada)"
            )
        return self


def combine(saved: Mapping[str, Any], overrides: Mapping[str, Any]) -> Settings:
    """Keys of `overrides` may be dotted, as in photos.detector. A value of None restores the default."""
    chosen = merged(saved, overrides)
    defaults = merged(OF_RANKERS.get(str(chosen.get("ranker")), {}), PRESETS.get(str(chosen.get("preset")), {}))
    values = merged(defaults, chosen)
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        # pydantic's error is not chained, since it quotes the values, and one may hold a password.
        problems = "; ".join(_explained(problem) for problem in error.errors())
        raise UserError(f"{problems}. Correct it in premise.toml or --set.") from None


def flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in values.items():
        if isinstance(value, Mapping) and value:
            yield from flattened(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for key, value in (*flattened(base), *flattened(changes)):
        assign(merged, key, {} if value == {} else value)
    return merged


def _explained(problem: Mapping[str, Any]) -> str:
    key = ".".join(map(str, problem["loc"]))
    if problem["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        key = next(flattened({key: problem["input"]}))[0]
        if key in RETIRED_KEYS:
            return f"There is no setting {key} any more, and CHANGELOG.md says what to do in its place"
        known = [name for name, _ in flattened(Settings().model_dump()) if not is_state(name)]
        close = difflib.get_close_matches(key, known, n=1)
        return f"There is no setting {key}" + (f" (did you mean {close[0]}?)" if close else "")
    message = problem["msg"].removeprefix("Value error, ")
    if isinstance(problem["input"], Mapping):
        return f"Bad setting in [{key}]: {message}" if key else f"Bad setting: {message}"
    return f"Bad setting {key} = {without_password(repr(problem['input']))}: {message}"
