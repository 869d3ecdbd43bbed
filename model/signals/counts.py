"""Length, structure and readability, counted by Arrow's regular expression kernels.

A stored model reads these columns by position, so a change here needs a new model format.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

TOTALS = {
    "words": r"\S+",
    "sentences": r"[.!?。]+",
    "lines": r"\n",
    "exclamations": "!",
    "questions": r"\?",
    "commas": ",",
    "digits": r"\d",
}
SHAPES = {
    "paragraphs": r"\n\s*\n",
    "bullets": r"\n *[-+*•]",
    "markup": r"\[/?[a-z0-9*]+\]",
    "links": "http",
    "marks out of ten": r"\d\s*/\s*10",
    "opens with a capital": r"(?s)^\p{Lu}.*",  # Arrow starts afresh after a match, where ^ would match again.
    "ends with a full stop": r"\.$",
}
FOR_EACH_WORD = {
    "colons": "[:;]",
    "brackets": r"\(",
    "quotes": '["“]',
    "apostrophes": "['’]",
    "dashes": " [-–—] ",
    "ellipses": r"\.\.",
    "prices and shares": r"[\p{Sc}%]",
    "beyond ASCII": r"[^\x00-\x7f]",
    "long words": r"\pL{8,}",
    "shouted words": r"\p{Lu}{3,}",
    "names": r"\p{Ll} \p{Lu}\p{Ll}",
    "sentences in lower case": r"[.!?] \p{Ll}",
    "missing spaces": r"\p{Ll}[.,]\pL",
}
BASIC_NAMES = ("length", *TOTALS, "word length", "capitals")
RICH_NAMES = (
    *BASIC_NAMES,
    *SHAPES,
    *FOR_EACH_WORD,
    "commas a word",
    "exclamations a word",
    "sentence length",
    "line length",
    "first line's length",
    "photos",
)
# Keeps the rates of a very short text near zero.
PRIOR_WORDS = 5


def basic_counts(reviews: pa.Table) -> np.ndarray:
    """Returns [reviews, BASIC_NAMES]."""
    return np.column_stack(list(_basic(reviews).values())).astype(np.float32)


def rich_counts(reviews: pa.Table) -> np.ndarray:
    """Returns [reviews, RICH_NAMES]."""
    texts = reviews["text"]
    basic = _basic(reviews)
    words = basic["words"] + PRIOR_WORDS
    columns = [
        *basic.values(),
        *(_count(texts, pattern) for pattern in SHAPES.values()),
        *(_count(texts, pattern) / words for pattern in FOR_EACH_WORD.values()),
        basic["commas"] / words,
        basic["exclamations"] / words,
        basic["words"] / (basic["sentences"] + 1),
        basic["words"] / (basic["lines"] + 1),
        pc.find_substring(texts, "\n").to_numpy().clip(0),
        pc.list_value_length(reviews["photos"]).to_numpy(),
    ]
    return np.column_stack(columns).astype(np.float32)


def _basic(reviews: pa.Table) -> dict[str, np.ndarray]:
    texts = reviews["text"]
    read = pc.utf8_length(texts).to_numpy()
    totals = {name: _count(texts, pattern) for name, pattern in TOTALS.items()}
    rates = {"word length": read / (totals["words"] + 1), "capitals": _count(texts, r"\p{Lu}") / (read + 1)}
    return {"length": reviews["length"].to_numpy(), **totals, **rates}


def _count(texts: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return pc.count_substring_regex(texts, pattern).to_numpy()
