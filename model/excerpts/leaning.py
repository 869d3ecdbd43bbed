"""Finds the passages that a cut beside them would make senseless, or turn round."""

import numpy as np
import pyarrow as pa

from model.text.patterns import matches

OPENS_BY_POINTING_BACK = (
    r"(?i)^(which|or|nor|because|especially|otherwise|that (went|means|way)|this (way|means)|i\.e|e\.g"
    r"|the (former|latter)|oder|denn|sonst|da(zu|bei|durch|von|her|nach)|deshalb|deswegen)[ ,.:]"
)
# "Vinegar clears it" is about something that was just named. "I love it" and "no nuts in it" are about the product.
ENDS_BY_POINTING_BACK = r"(?i)^.{0,60} (it|them|that)\W*$"
MEANS_THE_PRODUCT = (
    r"(?i)^\S+ \S+$|\b(i|we|you|my|our|me|us|it.+it|(in|on|of|to|with|about|from|worth) it)\b"
    r"|\b(lov|lik|hat[ei]|enjoy|recommend|buy|get|try|avoid|skip|return|regret)"
)
# A sentence does not end at these marks if a small letter follows.
FALSE_END = r"(?i)([?!.]\)|\b(approx|e\.g|i\.e|vs|etc|oz|lbs?|ca|z\.b|d\.h|bzw|usw)\.)$"
TURN = r"(?i)^(but|however|yet|except|until|unless|although|though|aber|doch|jedoch|allerdings|mais|pero|но|однако)[ ,]"


def lean_back(texts: pa.Array, owners: np.ndarray) -> np.ndarray:
    """Marks those that need the passage before."""
    ends_so = matches(texts, ENDS_BY_POINTING_BACK) & ~matches(texts, MEANS_THE_PRODUCT)
    goes_on = matches(texts, r"^\p{Ll}") & np.roll(matches(texts, FALSE_END), 1)
    return (matches(texts, OPENS_BY_POINTING_BACK) | ends_so | goes_on) & (np.diff(owners, prepend=-1) == 0)


def are_taken_back(texts: pa.Array, sides: np.ndarray, continues: np.ndarray) -> np.ndarray:
    """Marks the pieces of a sentence that goes on with "but", unless it stays on the same side."""
    return np.roll(continues & matches(texts, TURN) & (sides * np.roll(sides, 1) <= 0), -1)
