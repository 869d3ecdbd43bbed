"""What is particular to one product: the words for its kind and brand, and complaints that its category lacks."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.junk.profanity import has_profanity
from model.ragged import distinct_counts, firsts_of, pair_numbers
from model.text.patterns import matches
from model.topics.said import Names, Reviews, Said
from model.topics.topic_model import NO_TERM
from model.topics.vocabulary import names_the_kind
from model.topics.word_classes import listed_words, may_name_a_topic
from model.topics.words import Words

LEAST_REVIEWS = 3
LEAST_SHARE_OF_CRITICS = 0.1
SURE_THING = 0.7
WORDS_OF_LONG_TITLE = 4
WORD = r"^\pL{4}\D*$|^[^\x00-\x{2fff}]{2}"


def without_kinds(said: Said, reviews: Reviews, names: Names) -> Said:
    """The camera is a topic of a phone, and none of a camera."""
    pairs = pair_numbers(said.products, said.terms)
    firsts = np.unique(pairs, return_index=True)[1]
    is_kind = names_the_kind(pairs, said.pointing, len(firsts))
    rows = firsts[said.terms[firsts] != NO_TERM]
    terms, titles = names.of(said.terms[rows]), reviews.titles.take(said.products[rows])
    is_kind[pairs[rows]] |= _name_the_product(terms, titles, said.worths[rows] >= SURE_THING)
    return said.take(~is_kind[pairs])


def with_own_complaints(said: Said, reviews: Reviews, names: Names) -> Said:
    """A word that is rare in the category, and that many of one product's critics use, is a topic of its own."""
    is_complaint = said.polarities < 0
    rows = np.flatnonzero(is_complaint)
    rows = rows[firsts_of(said.take(rows).clauses)]
    words = Words.of(said.quotes.take(rows))
    is_new = np.zeros(len(words.owners), bool)
    for model, is_served in reviews.each_model():
        is_new |= is_served[said.products[rows]][words.owners] & (words.places_in(model.vocabulary.words) < 0)
    is_german = pc.equal(reviews.languages, "de").fill_null(False).to_numpy(zero_copy_only=False)
    is_name = words.is_capitalised & np.roll(words.has_next, 1) & ~is_german[said.reviews[rows]][words.owners]
    rows, numbers = rows[words.owners[is_new & ~is_name]], words.numbers[is_new & ~is_name]

    pairs = pair_numbers(said.products[rows], numbers)
    users = distinct_counts(pairs, said.reviews[rows], len(rows))[pairs]
    critics = distinct_counts(said.products[is_complaint], said.reviews[is_complaint], len(reviews.titles))
    is_common = users >= np.maximum(LEAST_REVIEWS, LEAST_SHARE_OF_CRITICS * critics[said.products[rows]])
    rows, found = rows[is_common], words.distinct.take(numbers[is_common])
    is_topic = np.array(list(map(may_name_a_topic, found.to_pylist())), bool)
    is_topic &= matches(found, WORD) & ~has_profanity(found)
    is_topic &= ~_name_the_product(found, reviews.titles.take(said.products[rows]), np.zeros(len(rows), bool))

    own = said.take(rows[is_topic])
    ids, sure = names.numbers_of(found.filter(is_topic).to_pylist()), np.ones(len(own.sides))
    own = own._replace(topics=ids, terms=ids, worths=sure, fits=sure / 2)
    return said.joined_with(own.distinct())


def _name_the_product(terms: pa.Array, titles: pa.Array, is_thing: np.ndarray) -> np.ndarray:
    """A term in a product's title is its kind or its brand. A plural counts as its singular.

    But the dough of a "Cookie Dough Tub" is a topic. So a thing must be the whole title, or be unlisted and look like a
    name: by its capital, or as the first word of a long title.
    """
    has_capital = pc.utf8_is_title(terms).to_pylist()
    titles = pc.replace_substring_regex(titles, r"[®™©]|[^\pL\pM]+$", "")
    terms, titles = (pc.utf8_rtrim(pc.utf8_lower(texts), "s").to_pylist() for texts in (terms, titles))
    marks = np.zeros(len(terms), bool)
    for row, (term, title) in enumerate(zip(terms, titles, strict=True)):
        if term in title and (found := re.search(rf"(?<![a-z]){re.escape(term)}s?(?![a-z])", title)):
            may_be_name = has_capital[row] or (found.start() == 0 and title.count(" ") >= WORDS_OF_LONG_TITLE)
            is_listed = term in listed_words() or f"{term}s" in listed_words()
            marks[row] = not is_thing[row] or term == title or (may_be_name and not is_listed)
    return marks
