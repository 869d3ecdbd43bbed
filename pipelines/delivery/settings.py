"""The settings that say where each night's pages go, and what they hold."""

from typing import Annotated, Literal

from pydantic import Field, field_validator

from pipelines.connections import urls
from pipelines.workspace.section import Section

DEFAULT_TOP = 10


class ExportSettings(Section):
    to: str | None = None
    table: str = Field(default="premise_reviews", pattern=r"^([^.]+\.)?[^.]+$")
    top: Annotated[int, Field(ge=1)] | Literal["all"] = DEFAULT_TOP
    language: str | None = None
    keep: tuple[str, ...] = ()
    password_block: str | None = None

    @field_validator("to")
    @classmethod
    def _usable_address(cls, address: str | None) -> str | None:
        return urls.checked(address, "export") if address else None
