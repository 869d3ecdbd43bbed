"""The settings and the overrides by which a ranking is published."""

from collections.abc import Sequence
from typing import NamedTuple

from model.display.control import ControlSettings
from model.display.settings import DisplaySettings
from model.topics.edits import Edit
from pipelines.publishing.guards import GuardSettings
from pipelines.publishing.overrides_file import Override
from pipelines.warehouse.settings import WarehouseSettings


class Rules(NamedTuple):
    relevant: int = 2
    warehouse: WarehouseSettings = WarehouseSettings()
    display: DisplaySettings = DisplaySettings()
    guards: GuardSettings = GuardSettings()
    overrides: Sequence[Override] | None = None  # the rows of overrides.csv
    control: ControlSettings = ControlSettings()
    edits: Sequence[Edit] = ()  # the rows of topics.csv, whose blocked quotes count even without topics
