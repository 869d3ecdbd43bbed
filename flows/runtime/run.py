"""What the steps of one flow run share."""

import copy
from collections.abc import Callable
from datetime import UTC, date, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

from flows.runtime.current_run import current_run_id, direct_run_id, scheduled_time
from flows.runtime.pools import Pools
from flows.runtime.summary import Summary
from flows.settings import settings_file
from flows.settings.date_range import require_near
from flows.settings.new_sources import NewSources
from flows.settings.settings import Settings
from model.errors import UserError
from model.progress import log
from pipelines.engine.engine import Engine
from pipelines.registry.models import Models
from pipelines.stages.encoder_source import EncoderSource
from pipelines.stages.usable_photos import Photos

if TYPE_CHECKING:
    from model.topics.edits import Edit

T = TypeVar("T")


class Run:
    """The workspace, settings and summary of one flow run. `unsaved` sources apply until ingest saves them."""

    def __init__(
        self,
        workspace: str,
        overrides: dict[str, Any] | None,
        as_of: date | None = None,
        skip_guards: bool = False,
        unsaved: NewSources | None = None,
    ) -> None:
        self.overrides = (overrides or {}) | ({"guards.enabled": False} if skip_guards else {})
        self.unsaved = unsaved
        self.workspace, self.settings = settings_file.opened(workspace, with_unsaved(self.overrides, unsaved))
        to_encoders = self.pools.encode if self.pools.has_own("encoders") else None
        self.engine = Engine(self.workspace, self.settings.engine, to_encoders)
        self.models = Models(self.workspace)
        self.id = current_run_id()
        self.started_at = datetime.now(UTC).replace(tzinfo=None)
        # The scheduled time, so that a night that starts late still ranks its own date.
        self.as_of = as_of or scheduled_time().date()
        require_near(self.as_of, self.started_at.date())
        self.summary = Summary(synthetic=self.settings.sources.synthetic)
        # Training and ranking share these, so that photos are looked for once, and an encoder fails once.
        self.photos: dict[int, Photos] = {}  # by photos.max_photos
        self.encoder_failures: dict[EncoderSource, str] = {}

    @property
    def pools(self) -> Pools:
        return Pools(self.settings.pools, self.workspace.root, self.overrides)

    @cached_property
    def edits(self) -> list["Edit"]:
        """The rows of topics.csv. It is read once, so that a run's topics and pages follow the same ones."""
        from pipelines.publishing.topics_file import read_edits  # Ingest and delivery need none of its libraries.

        return read_edits(self.workspace.topics)

    @property
    def saved_settings(self) -> Settings:
        """The settings without this run's overrides, or with them if they are invalid without, as a preset can be."""
        try:
            return settings_file.load(self.workspace)
        except UserError:
            return self.settings

    def save_sources(self, changes: dict[str, Any]) -> None:
        """Saves the command's sources in premise.toml, and goes on with the settings that result."""
        settings_file.save(self.workspace, changes)
        self.unsaved = None
        self.settings = settings_file.load(self.workspace, self.overrides)

    def varied(self, changes: dict[str, Any]) -> Self:
        """Returns a run that shares this one's summary, with some settings changed."""
        other = copy.copy(self)
        other.overrides = self.overrides | changes
        other.settings = settings_file.load(self.workspace, other.overrides)
        return other

    def trying(self, encoder: EncoderSource, work: Callable[[], T]) -> T | None:
        """Returns None if the work cannot load that encoder, which this run then does not try again."""
        if encoder not in self.encoder_failures:
            try:
                return work()
            except UserError as error:
                self.encoder_failures[encoder] = str(error)
        return None

    def warn(self, message: str) -> None:
        if message not in self.summary.warnings:
            log.warning("%s", message)
            self.summary.warnings.append(message)

    def flag(self, message: str) -> None:
        """Makes the run end in the state Flagged, which sends a notification."""
        if message not in self.summary.flags:
            log.warning("Flagged: %s", message)
            self.summary.flags.append(message)

    def finish(self) -> Summary:
        """Completes the summary, and puts it on the run's page if it has one in Prefect."""
        summary = self.summary
        if not summary.flags:
            for failure in self.encoder_failures.values():
                self.warn(failure)
        if not direct_run_id.get():
            from flows.runtime.prefect_log import show_summary

            show_summary(summary)
        return summary


def with_unsaved(overrides: dict[str, Any], unsaved: NewSources | None) -> dict[str, Any]:
    return unsaved.changes | overrides if unsaved else overrides
