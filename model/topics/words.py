"""The words of passages, as a label could show them."""

import re
from collections.abc import Iterator
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from icu4py.breakers import WordBreaker

from model.text.by_word import ByWord
from model.text.words import MARKS, UNSPACED

# Stands for a mark between two words, which are then no pair.
BREAK = ""
# Chinese, Japanese, Thai, Lao, Burmese and Khmer, which ICU cuts by its dictionaries.
WITHOUT_SPACES = re.compile(rf"[{UNSPACED}\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
# These phrases count as one word. JOINER holds them together while a passage is cut.
PHRASE = (
    r"(?i)\b(?:(easy|hard|difficult) (to) (use|clean|install|open|read|assemble|operate|carry|learn|apply|wash)"
    r"|(ease) (of) (use))\b"
)
JOINER = "\ue000"
PIECE = re.compile(rf"((?:[^\W_]|[{MARKS}{JOINER}]|(?<=\w)['’](?=\w))+)|[\W_]+")
# An elided article, a possessive in English or Indonesian, and in Korean a noun's particle or the verb "to do".
AFFIX = re.compile(
    r"^(?:[ld]|dell|all)['’]|['’]s$|(?<=[a-z]{4})nya$|(?<=^[향톤양맛색결핏])[은이을도]$"
    r"|(?<=[가-힣]{2})(?:에서|으로|처럼|보다|까지|부터|이라|[은는이가을를도에의만과]|[하해한함합했][가-힣]{0,3})$",
    re.IGNORECASE,
)
# They stand before or after the word for a product's own kind: "this kettle", "baju ini".
THIS = """this these diese dieser dieses diesem diesen cet cette ces este esta estos estas questo questa esse essa
deze dit этот эта эти этой этого эту этом bu denna detta この 这个 这款 这部 这件 هذا هذه यह इस"""
THIS_BEHIND = "ini này นี้"
# What follows these is a verb, and so it is after "this", too: "it fits", "these sound".
IT = "it they es ça il elle"
# They deny or soften a word that follows within NEGATION_REACH, or in the second list one that goes before.
NOT = """no not never none nothing without zero hardly barely less least nor neither free cannot dont doesnt didnt isnt
wasnt wont cant havent hasnt arent werent don't doesn't didn't isn't wasn't won't can't haven't hasn't aren't weren't
wouldn't n't prevent prevents avoid nicht kein keine keinen keinerlei nie ohne kaum weniger pas sans jamais aucun aucune
sin nunca ningún non senza mai não sem niet geen zonder не нет без ни никаких tidak tdk gak ga gk nggak enggak tak tanpa
bukan nie bez inte utan không 안 전혀 不 没 没有 无 不会 ไม่ لا بدون"""
NOT_BEHIND = "free proof değil yok 없이 없고 없어요 없어서 없는 않고 않아요 않아서 않는 ない なし ません ませ नहीं"
NEGATION_REACH = 5


def _words_in(run: str) -> Iterator[str]:
    if WITHOUT_SPACES.search(run):
        return (word if word[0].isalnum() else BREAK for word in WordBreaker(run, "und"))
    return (AFFIX.sub("", word).replace(JOINER, " ") for word in PIECE.findall(run))


_cut = ByWord(lambda runs: map(_words_in, runs), pa.string())


class Words(NamedTuple):
    """The words of some passages, end to end."""

    owners: np.ndarray  # the passage of each
    numbers: np.ndarray  # its place in `distinct`
    is_capitalised: np.ndarray
    distinct: pa.Array  # in lower case

    @classmethod
    def of(cls, passages: pa.Array) -> Self:
        passages = pc.replace_substring_regex(passages, PHRASE, JOINER.join([r"\1\4", r"\2\5", r"\3\6"]))
        lists = _cut(passages, as_dictionary=True)
        written = lists.flatten()
        lowered = pc.replace_substring(pc.utf8_lower(written.dictionary), "’", "'").dictionary_encode()
        is_capitalised = pc.utf8_is_title(written.dictionary).to_numpy(zero_copy_only=False)
        numbers = written.indices.to_numpy()
        owners = pc.list_parent_indices(lists).to_numpy()
        return cls(owners, lowered.indices.to_numpy()[numbers], is_capitalised[numbers], lowered.dictionary)

    def places_in(self, vocabulary: pa.Array) -> np.ndarray:
        """Returns each word's place, or -1."""
        return pc.index_in(self.distinct, vocabulary).fill_null(-1).to_numpy().astype(np.int64)[self.numbers]

    def are_among(self, listed: str) -> np.ndarray:
        """Marks the words that stand in that list."""
        return pc.is_in(self.distinct, pa.array(listed.split())).to_numpy(zero_copy_only=False)[self.numbers]

    @property
    def has_next(self) -> np.ndarray:
        """Marks the words that are not the last of their passage."""
        return np.diff(self.owners, append=-1) == 0

    def pointing(self, sizes: np.ndarray) -> np.ndarray:
        """Returns 1 for a word that opens a phrase of that size with "this" beside it, and -1 for one after "it"."""
        before, behind, it = map(self.are_among, (THIS, THIS_BEHIND, IT))
        ends = (np.arange(len(sizes)) + sizes).clip(max=len(sizes) - 1)
        has_this = np.roll(before & self.has_next, 1) | (behind[ends] & (self.owners[ends] == self.owners))
        return has_this.astype(np.int8) - np.roll(it & self.has_next, 1)

    def are_negated(self) -> np.ndarray:
        marks = np.zeros(len(self.owners), bool)
        for words, steps in ((NOT, range(1, NEGATION_REACH + 1)), (NOT_BEHIND, (-1, -2))):
            negations = np.flatnonzero(self.are_among(words))
            for step in steps:
                rows = negations[(negations + step >= 0) & (negations + step < len(marks))]
                marks[rows + step] |= self.owners[rows + step] == self.owners[rows]
        return marks


def joined(first: str, second: str) -> str:
    """Writes a pair of words as a text has it."""
    return first + second if WITHOUT_SPACES.match(first) and WITHOUT_SPACES.match(second) else f"{first} {second}"
