"""The settings [signals]."""

from dataclasses import dataclass

MOST_COLUMNS = 32


@dataclass(frozen=True)
class SignalSettings:
    records: bool = True
    columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.columns) > MOST_COLUMNS:
            raise ValueError(f"columns may name at most {MOST_COLUMNS}")
        if len({name.casefold() for name in self.columns}) < len(self.columns):
            raise ValueError("columns names a column twice")
