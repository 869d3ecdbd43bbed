"""Runs the cheap checks on one review."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from model.examples import TEXT_CHARACTERS
from model.junk.adverts import advert_in
from model.junk.flags import FORM_TAGS, GIBBERISH, REPETITION, SCRAMBLED, Flag, quoted
from model.junk.form_tags import form_tags_in
from model.junk.gibberish import gibberish_in
from model.junk.repeats import without_repeats
from model.junk.statistics import Statistics, runs_of
from model.junk.ticked_forms import ticked_form_in
from model.junk.word_order import are_scrambled
from model.ragged import starts_of
from model.text.documents import own_words
from model.text.sentences import sentences_in
from model.text.spans import Span, without
from model.text.words import hashes_of, words_of

# A review is flagged when junk of one kind makes up this share of it.
JUNK_SHARE = 0.5
TAG_SHARE = 0.7
# Fewer repeated characters than this are enthusiasm: "Yum yum yum!!!!"
LEAST_REPEATED_CHARACTERS = 60
# White space within a line, other than one plain space.
SPACES = re.compile(r"\s(?<!\n)(?:[^\S\n]+|(?<! ))")
BLANK_LINES = re.compile(r"\n\s*\n\s*")

FLAGS = pa.list_(pa.struct({"flag": pa.string(), "evidence": pa.string()}))
SCREENED = pa.schema({"content": pa.string(), "padding": pa.int32(), "flags": FLAGS})


class Screened(NamedTuple):
    content: str  # what the reviewer says, with each thing said once
    padding: int  # characters of repeats and gibberish that were taken out
    flags: list[Flag]


def screened_table(documents: pa.Array, statistics: Statistics) -> pa.Table:
    """Returns a row of SCREENED for each document."""
    return pa.Table.from_pylist([one._asdict() for one in _screened(documents.to_pylist(), statistics)], SCREENED)


def screen(document: str, statistics: Statistics) -> Screened:
    """The document is a review's title, a line break and its text."""
    return next(_screened([document], statistics))


def _screened(documents: list[str], statistics: Statistics) -> Iterator[Screened]:
    """The statistics are searched for the words of all the documents at once, which is far quicker."""
    cleared, texts = [], []
    for document in documents:
        cleared.append(_without_padding(document, statistics))
        texts.append(hashes_of(words_of(cleared[-1].content)))
    sizes = np.array([len(words) for words in texts], int)
    words = np.concatenate([np.zeros(0, np.uint64), *texts])
    is_scrambled, is_stock = are_scrambled(words, sizes, statistics), statistics.is_stock(runs_of(words, 3)).tobytes()

    for row, start in enumerate(starts_of(sizes).tolist()):
        content, padding, flags = cleared[row]
        if is_scrambled[row]:
            flags.append(Flag(SCRAMBLED, f"Its words stand in no order that reviewers use: {quoted(content)}."))
        if advert := advert_in(content):
            flags.append(advert)
        if tags := form_tags_in(content, is_stock[start : start + max(0, len(texts[row]) - 2)], statistics):
            if all(flag.flag != FORM_TAGS for flag in flags):
                flags += _form_flags(content, tags)
            content = without(content, tags)
        yield Screened(content, padding, flags)


def _without_padding(document: str, statistics: Statistics) -> Screened:
    document = document[:TEXT_CHARACTERS]
    if "  " in document or not document.replace("\n", "").isprintable():  # Of all white space, only " " is printable.
        document = SPACES.sub(" ", document)
    written = own_words(BLANK_LINES.sub("\n\n", document).strip())
    flags = []

    # A template goes first, since it repeats its answers, and that is no padding.
    if form := ticked_form_in(written):
        flags += _form_flags(written, form)
        written = without(written, form)

    content = without_repeats(written)
    repeated = len(written) - len(content)
    if repeated >= max(LEAST_REPEATED_CHARACTERS, JUNK_SHARE * len(written)):
        share = repeated / len(written)
        flags.append(Flag(REPETITION, f"{share:.0%} of it repeats what it has said. It ends {quoted(written[-60:])}."))

    gibberish = gibberish_in(content, statistics)
    mashed = sum(map(len, gibberish))
    if gibberish:
        if mashed >= JUNK_SHARE * len(content):
            flags.append(Flag(GIBBERISH, f"{mashed / len(content):.0%} of it is not words: {quoted(gibberish[0])}."))
        content = "".join(sentence for sentence in sentences_in(content) if sentence not in gibberish).strip()
    return Screened(content, repeated + mashed, flags)


def _form_flags(text: str, tags: list[Span]) -> list[Flag]:
    if len(without(text, tags)) > (1 - TAG_SHARE) * len(text):
        return []
    start, end = min(tags)[0], max(tags)[1]
    return [Flag(FORM_TAGS, f"It holds little but a review form's tags: {quoted(text[start:end])}.")]
