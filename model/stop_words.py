"""Tells the words that are worth showing as evidence from marks and from words such as "the"."""

import ast
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

# Reviews are full of these, and gensim's list lacks them.
FILLERS = "actually bit came come going got know like lot maybe said thing things think thought want wanted way went"


def is_telling(word: str) -> bool:
    """A single character counts only where it is a word by itself, as in Chinese."""
    stem = word.partition("'")[0]
    is_word = any(map(str.isalpha, stem)) and not (stem.isascii() and len(stem) < 3)
    return is_word and not word.endswith("n't") and stem not in _english_stop_words()


@cache
def _english_stop_words() -> frozenset[str]:
    """gensim's list is read from its source file. Importing gensim would take each worker a second."""
    source = Path(str(distribution("gensim").locate_file("gensim/parsing/preprocessing.py")))
    listed = source.read_text(encoding="utf-8").partition("STOPWORDS = frozenset(")[2].partition(")")[0]
    return frozenset([*ast.literal_eval(listed), *FILLERS.split()])
