"""A reason is one part of a score, with its evidence in words. A review's reasons add up to its score."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa

from model.examples import Examples
from model.signals.record import Signals

# The part of a score that no other reason accounts for.
BASE = "base"


class Reason(NamedTuple):
    reason: str
    contribution: float
    evidence: str | None = None


class Scored(NamedTuple):
    """Some reviews, with all that their scores were made from."""

    examples: Examples
    signals: Signals
    stars: np.ndarray
    is_rated: np.ndarray
    known: pa.Table | None = None  # with CONTEXT_COLUMNS. None for a draft


def counted(number: float, noun: str) -> str:
    """Returns, for example, "1 line" or "1,200 characters"."""
    return f"1 {noun}" if number == 1 else f"{number:,.0f} {noun}s"
