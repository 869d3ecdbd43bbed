"""The settings [plus]."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PlusSettings:
    exposure: bool = True
    network: bool = True
