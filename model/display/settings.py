"""The table [display]."""

from dataclasses import dataclass

from model.bounds import at_least

# The top of a page, and the topics that it tries to cover.
PLACES = 5
MAIN_TOPICS = 12


@dataclass(frozen=True)
class DisplaySettings:
    balanced: bool = True  # False orders the reviews one by one, by score and votes
    prior_votes: float = 5
    duplicate_likeness: float = 0.7

    def __post_init__(self) -> None:
        at_least(0.01, self, "prior_votes", "duplicate_likeness")
