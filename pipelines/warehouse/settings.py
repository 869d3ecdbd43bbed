"""The table [warehouse]."""

from pydantic import Field

from pipelines.workspace.section import Section


class WarehouseSettings(Section):
    keep_dates: int = Field(default=30, ge=1)
    wait_seconds: float = Field(default=60, ge=0)
    explained_reviews: int = Field(default=3, ge=0)
