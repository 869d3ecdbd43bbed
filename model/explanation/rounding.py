"""Rounds the parts of a sum for print, so that what is printed adds up."""

from collections.abc import Sequence

import numpy as np

DIGITS = 3


def rounded_to_add_up(parts: Sequence[float], total: float) -> list[float]:
    """Moves the parts that were rounded furthest, each by one in the last digit, until they give the rounded total."""
    scale = 10**DIGITS
    exact = np.array(parts, float) * scale
    whole = exact.round()
    lacking = round(round(total, DIGITS) * scale - whole.sum())
    step = np.sign(lacking)
    whole[np.argsort(step * (whole - exact), kind="stable")[: abs(lacking)]] += step
    return (whole / scale).tolist()
