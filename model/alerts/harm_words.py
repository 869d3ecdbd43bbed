"""The words for harms in harms.txt, which is model-written.

Each is the opening of a word, or a whole one if it ends in $. One with ? is often innocent, as "glass" is. Those of the
language * may stand anywhere, and _ is a space.
"""

import re
from functools import cache
from importlib.resources import files

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

END_OF_WORD = "(?:$|[^a-zà-ÿа-я])"
START_OF_WORD = "(?:^|[^a-zà-ÿа-я])"


def hazard_names() -> list[str]:
    return list(_entries())


def names_a_harm(texts: pa.Array, hazard: str | None = None, is_plain: bool = False) -> np.ndarray:
    """Marks the texts with a word for that hazard, or for any. With `is_plain`, often innocent words do not count."""
    return np.array(pc.match_substring_regex(pc.utf8_lower(texts), _pattern(hazard, is_plain)), bool)


@cache
def _pattern(hazard: str | None, is_plain: bool) -> str:
    entries = [entry for name, own in _entries().items() if hazard in (name, None) for entry in own]
    words = [
        (language, word.rstrip("?").replace("_", " "))
        for language, word in entries
        if not (is_plain and word.endswith("?"))
    ]
    spaced = "|".join(word.replace("$", END_OF_WORD) for language, word in words if language != "*")
    return "|".join([f"{START_OF_WORD}(?:{spaced})", *(word for language, word in words if language == "*")])


@cache
def _entries() -> dict[str, list[tuple[str, str]]]:
    """Returns each hazard's words, with their languages."""
    entries = {}
    for section in (files(__package__) / "harms.txt").read_text(encoding="utf-8").split("[")[1:]:
        name, _, lines = section.partition("]")
        entries[name] = [(language, word) for language, own in re.findall("(.+): (.+)", lines) for word in own.split()]
    return entries
