"""The table [display]."""

from dataclasses import dataclass

from model.bounds import at_least


@dataclass(frozen=True)
class DisplaySettings:
    balanced: bool = True  # False orders the reviews one by one, by score and votes
    prior_votes: float = 5
    duplicate_likeness: float = 0.7

    def __post_init__(self) -> None:
        at_least(0.01, self, "prior_votes", "duplicate_likeness")
