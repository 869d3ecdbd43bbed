"""Searches many texts at once."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Marks the texts in which the pattern, in RE2's syntax, is found."""
    return np.array(pc.match_substring_regex(texts, pattern), bool)
