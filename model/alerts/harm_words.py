"""The words for harms in harms.txt, which is model-written.

Each is the opening of a word, or a whole one if it ends in $. One with ? is often innocent, as "glass" is. Those of the
language * may stand anywhere, and _ is a space.
"""

from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.text.patterns import matches
from model.text.word_lists import sections_of

NONE, INNOCENT, PLAIN, PHRASE = range(4)
END_OF_WORD = "(?:$|[^a-zà-ÿа-я])"
START_OF_WORD = "(?:^|[^a-zà-ÿа-я])"


def hazard_names() -> list[str]:
    return list(_entries())


def harm_grades(texts: pa.Array, hazard: str | None = None) -> np.ndarray:
    """Grades each text by its surest word for that hazard, or for any: NONE, INNOCENT, PLAIN or PHRASE."""
    grades, rows, texts = np.full(len(texts), NONE), np.arange(len(texts)), pc.utf8_lower(texts)
    for grade in (INNOCENT, PLAIN, PHRASE):
        if not len(rows):  # Each search compiles its pattern, which is long.
            break
        has_word = matches(texts, _pattern(hazard, grade))
        rows, texts = rows[has_word], texts.filter(has_word)
        grades[rows] = grade
    return grades


@cache
def _pattern(hazard: str | None, least_grade: int) -> str:
    words = [
        (language, word.rstrip("?").replace("_", " "))
        for name, entries in _entries().items()
        for language, word in entries
        if hazard in (name, None) and (INNOCENT if word.endswith("?") else PLAIN + ("_" in word)) >= least_grade
    ]
    spaced = "|".join(word.replace("$", END_OF_WORD) for language, word in words if language != "*")
    return "|".join([f"{START_OF_WORD}(?:{spaced})", *(word for language, word in words if language == "*")])


@cache
def _entries() -> dict[str, list[tuple[str, str]]]:
    """Returns each hazard's words, with their languages."""
    return sections_of(__package__, "harms.txt")
