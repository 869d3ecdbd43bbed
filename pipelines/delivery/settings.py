"""The settings that say where each night's pages go, and what they hold."""

from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from pipelines.connections import urls
from pipelines.delivery.words import WORDS
from pipelines.workspace.section import Section

DEFAULT_TOP = 10


class Destination(Section):
    to: str | None = None
    table: str = Field(default="premise_reviews", pattern=r"^([^.]+\.)?[^.]+$")
    top: Annotated[int, Field(ge=1)] | Literal["all"] = DEFAULT_TOP
    language: str | None = None
    keep: tuple[str, ...] = ()
    password_block: str | None = None
    # The rest are for a folder.
    url: str | None = Field(default=None, pattern=r"^[^\s?#]+$")
    later_pages: Annotated[int, Field(ge=0)] | Literal["all"] = "all"
    author: str = "author"
    photo_folders: tuple[str, ...] = ()
    words: dict[str, str] = Field(default_factory=dict)

    @field_validator("to", mode="before")
    @classmethod
    def _usable_address(cls, address: object) -> object:
        if isinstance(address, list):
            raise ValueError("name one destination here, and each further one as `to` in a table [export.also.NAME]")
        return (urls.checked(address, "export") if isinstance(address, str) else address) or None

    @field_validator("words")
    @classmethod
    def _known_words(cls, words: dict[str, str]) -> dict[str, str]:
        if unknown := sorted(words.keys() - WORDS.keys()):
            raise ValueError(f"there is no word {unknown[0]!r}; the words are {', '.join(WORDS)}")
        if (WORDS | words)["months"].count(",") != 11:
            raise ValueError("months must be twelve names with commas between them")
        return words

    @model_validator(mode="after")
    def _kept_author(self) -> Self:
        if self.author not in ("", "author", *self.keep):
            raise ValueError(f"author is {self.author!r}, so add that column to keep")
        return self


class ExportSettings(Destination):
    """A further destination takes nothing from the first, so that no private column or password reaches it unasked."""

    also: dict[str, Destination] = Field(default_factory=dict)

    @property
    def destinations(self) -> list[Destination]:
        return [one for one in (self, *self.also.values()) if one.to]
