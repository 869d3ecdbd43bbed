"""Finds keyboard mashing by its consonants and vowels. It judges the Latin and Cyrillic alphabets only."""

import re
from itertools import pairwise
from string import ascii_lowercase

import numpy as np

from model.junk.statistics import Statistics
from model.text.sentences import sentences_in
from model.text.words import hashes_of, words_of

CONSONANTS = "bcdfghjklmnpqrstvwxz"
CONSONANT_PILE = re.compile("[" + CONSONANTS + "]{4,}|[бвгджзйклмнпрстфхцчшщ][бвгджзйклмнпрстфхцчшщъь]{3,}")
# No word of these alphabets is longer, except in an address.
OVERLONG = 36
OVERLONG_WORD = re.compile(f"[a-zа-яё]{{{OVERLONG},}}")
# For `bytes.translate`. They mark the consonants and the small letters of ASCII.
IS_CONSONANT, IS_SMALL = (
    bytes(chr(code) in letters for code in range(256)) for letters in (CONSONANTS + CONSONANTS.upper(), ascii_lowercase)
)
ADDRESS = re.compile(r"\S*[/@]\S*")
# In German and Polish, under a tenth of the letters stand in such piles. In random letters, a third or more do.
LEAST_PILED_SHARE = 0.27
LEAST_PILED_LETTERS = 14
# A word that this many of the catalogue's reviews use is a word, however it is spelt: "mntp", "html", "Angstschweiß".
KNOWN_TEXTS = 5
PLAIN_WORD = re.compile("[a-z]+|[а-яё]+")
VOWELS = frozenset("aeiouyаеёиоуыэюя")
# In a language, vowels and consonants take turns more often than by chance: by 0.15 in German, and more in most.
LEAST_ALTERNATION = 0.07
LEAST_LETTER_PAIRS = 300
LEAST_DISTINCT_SHARE = 0.9
MOST_KNOWN_SHARE = 0.2


def gibberish_in(text: str, statistics: Statistics) -> list[str]:
    """Returns the sentences that are gibberish. Short ones give too little evidence, unless the whole text is."""
    if _is_random_letters(text, statistics):
        return sentences_in(text)
    if not _may_be_piled(text):
        return []
    sentences = sentences_in(text)
    counts = [_piled_and_all_letters(sentence, statistics) for sentence in sentences]
    all_piled, all_letters = map(sum, zip(*counts, strict=True))
    is_mostly_gibberish = _is_gibberish(all_piled, all_letters)
    return [
        sentence
        for sentence, (piled, letters) in zip(sentences, counts, strict=True)
        if _is_gibberish(piled, letters) or (is_mostly_gibberish and piled)
    ]


def _may_be_piled(text: str) -> bool:
    if text.isascii():  # Most texts are cleared here. Without two runs of four consonants, at most seven are piled.
        codes = text.encode()
        if codes.translate(IS_CONSONANT).count(b"\1" * 4) < 2 and b"\1" * OVERLONG not in codes.translate(IS_SMALL):
            return False
    return sum(map(len, CONSONANT_PILE.findall(text.lower()))) >= LEAST_PILED_LETTERS or bool(
        OVERLONG_WORD.search(text)
    )


def _is_random_letters(text: str, statistics: Statistics) -> bool:
    """Finds a long mash that has too many vowels to pile up its consonants. Hardly any of its words is known."""
    if len(text) < LEAST_LETTER_PAIRS:
        return False
    words = words_of(text)
    # Prose says its common words again and again, so most texts are cleared here.
    if len(set(words)) < LEAST_DISTINCT_SHARE * len(words):
        return False
    if np.count_nonzero(statistics.texts_with(hashes_of(words))) >= MOST_KNOWN_SHARE * len(words):
        return False
    plain = {word for word in words if PLAIN_WORD.fullmatch(word)}
    pairs = np.array([pair for word in plain for pair in pairwise(letter in VOWELS for letter in word)])
    if len(pairs) < LEAST_LETTER_PAIRS or len(plain) < LEAST_DISTINCT_SHARE * len(words):
        return False
    by_chance = 2 * pairs.mean() * (1 - pairs.mean())
    return bool(np.mean(pairs[:, 0] != pairs[:, 1]) - by_chance < LEAST_ALTERNATION)


def _is_gibberish(piled: int, letters: int) -> bool:
    return piled >= max(LEAST_PILED_LETTERS, LEAST_PILED_SHARE * letters)


def _piled_and_all_letters(sentence: str, statistics: Statistics) -> tuple[int, int]:
    words = words_of(ADDRESS.sub("", sentence) if "/" in sentence or "@" in sentence else sentence)
    piled = 0
    for word, texts in zip(words, statistics.texts_with(hashes_of(words)), strict=True):
        if texts < KNOWN_TEXTS:
            piled += len(word) if OVERLONG_WORD.search(word) else sum(map(len, CONSONANT_PILE.findall(word)))
    return piled, sum(map(len, words))
