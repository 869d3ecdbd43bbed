"""The rows of the tables review_topics and highlights, for some whole products."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from model.display.merit import places_by
from model.junk.profanity import has_profanity
from model.ragged import pair_numbers, starts_of
from model.topics.highlights import Passages, highlights_of, is_unfit_to_show, polarity_of, worth_as_quote
from pipelines.catalogue.catalogue import product_numbers
from pipelines.publishing.mentions import Mentions

# A product's topics are counted in this many of its latest reviews.
MOST_REVIEWS = 500
# A label does not fit a product if so many of its passages have the topic, and hardly any uses the label.
# "Coconut" may name the fruit flavours of a category, and must not head the reviews of a peach ice cream.
PASSAGES_TO_JUDGE_A_LABEL = 10
LEAST_NAMED_SHARE = 0.07


def quotes_of(reviews: pa.Table, mentions: Mentions, is_held_back: np.ndarray) -> pa.Table:
    """Returns a row for each passage with a topic. `highlight` is its position among the highlights, or null.

    The reviews of a product lie together. Those that are held back are not read.
    """
    products = product_numbers(reviews)
    posted = reviews["posted_at"].cast(pa.int64()).to_numpy().astype(float)
    is_read = ~is_held_back & (places_by((-posted, is_held_back), products) <= MOST_REVIEWS)
    lists = mentions.lists.filter(is_read)
    rows = np.flatnonzero(is_read)[pc.list_parent_indices(lists).to_numpy()]
    found = pa.Table.from_struct_array(lists.flatten())
    labels = pa.array([label for labels in mentions.label_sets for label in labels], pa.string())
    first_labels = starts_of(np.array([len(labels) for labels in mentions.label_sets]))
    labels = labels.take(first_labels[mentions.set_of_review[rows]] + found["topic"].to_numpy())
    # Labels are chosen without knowing the language, and stored topics may be older than the list of swear words.
    fits = _label_fits(products[rows], found) & ~has_profanity(labels, reviews["language"].take(rows))
    rows, found, labels = rows[fits], found.filter(fits), labels.filter(fits)
    topics = found["topic"].to_numpy()
    sentiment = found["sentiment"].to_numpy()
    ratings = reviews["rating"].to_numpy()[rows]

    traits = (found[name].to_numpy() for name in ("is_named", "fit", "sentiment", "substance"))
    worth = worth_as_quote(found["quote"], *traits)
    quotable = np.flatnonzero(worth > -np.inf)
    is_unfit = is_unfit_to_show(found["quote"].take(quotable), reviews["language"].take(rows[quotable]))
    worth[quotable[is_unfit]] = -np.inf
    is_voted_down = pc.greater(reviews["down_votes"], reviews["votes"]).fill_null(False).to_numpy()
    passages = Passages(rows, ratings, topics, sentiment, np.where(is_voted_down[rows], -np.inf, worth))
    positions = np.zeros(len(rows), np.int32)
    for own in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(products[rows])) + 1):
        chosen = highlights_of(Passages(*(column[own] for column in passages)))
        positions[own[chosen]] = np.arange(1, len(chosen) + 1)

    return pa.table(
        {
            "product_id": reviews["product_id"].take(rows),
            "review_id": reviews["review_id"].take(rows),
            "rating": reviews["rating"].take(rows),
            "label": labels,
            "quote": found["quote"],
            "polarity": polarity_of(sentiment, ratings),
            "highlight": pa.array(positions, mask=positions == 0),
            "reviews_read": np.bincount(products, is_read).astype(int)[products[rows]],
            "is_sample": (np.bincount(products, ~is_held_back) > MOST_REVIEWS)[products[rows]],
        }
    )


def _label_fits(products: np.ndarray, passages: pa.Table) -> np.ndarray:
    pairs = pair_numbers(products, passages["topic"].to_numpy())
    counts = np.bincount(pairs)
    named = np.bincount(pairs, passages["is_named"].to_numpy())
    return ((counts < PASSAGES_TO_JUDGE_A_LABEL) | (named >= LEAST_NAMED_SHARE * counts))[pairs]
