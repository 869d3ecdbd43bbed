"""Sides beside Hu and Liu's marks (2004), and telling beside the scores of Gamzu et al. (2021). No shop sees those."""

from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from scipy.stats import pearsonr, spearmanr

from benchmarks.catalogues import FILES, print_table
from benchmarks.reading.sentences import read_in
from benchmarks.reading.shops import Shop

# The examples and the constants were chosen on these products, and on the helpful sentences that are not held out.
DEV_PRODUCTS = ("Apex", "Canon")
OTHERS_FOR_EACH = 10
HELPFUL_SENTENCES = 2500
HU_LIU = 'FROM read_parquet($file) ORDER BY review_id, "order"'
WHOLE_REVIEWS = """
SELECT product_id, review_id, string_agg(text, ' ' ORDER BY "order") AS text FROM sentences GROUP BY ALL ORDER BY ALL
"""
AMONG_OTHERS = """
WITH others AS (
    SELECT product_id, review_id, title, text, rating FROM read_parquet([$electronics, $pacifiers])
    UNION ALL
    SELECT asin, asin || reviewerID, summary, reviewText, overall::DOUBLE
    FROM read_csv($instruments, all_varchar = true)
)
FROM own
UNION ALL BY NAME
(FROM others WHERE text <> '' ORDER BY md5(review_id) LIMIT $others)
ORDER BY review_id
"""
HELD_OUT = """
SELECT product_id, file_row_number::VARCHAR AS review_id, text, helpful
FROM read_parquet($file, file_row_number = true)
WHERE ('0x' || md5(product_id)[:2])::INTEGER % 2 = 1
ORDER BY md5(text), file_row_number
LIMIT $most
"""


def hu_liu(data: Path) -> tuple[pa.Table, pa.Table]:
    """Returns the sentences, and the whole reviews."""
    database = duckdb.connect()
    sentences = database.sql(HU_LIU, params={"file": str(data / "opinions/hu-liu.parquet")}).to_arrow_table()
    return sentences, database.register("sentences", sentences).sql(WHOLE_REVIEWS).to_arrow_table()


def mixed_shop(data: Path, folder: Path) -> Shop:
    _, own = hu_liu(data)
    names = {"electronics": "amazon-2007-electronics", "pacifiers": "amazon-pacifiers", "instruments": "amazon-2014"}
    values = {"others": OTHERS_FOR_EACH * len(own), **{key: str(data / FILES[name][0]) for key, name in names.items()}}
    reviews = duckdb.connect().register("own", own).sql(AMONG_OTHERS, params=values).to_arrow_table()
    return Shop.of_reviews(reviews, folder / "hu-liu-among-others")


def balanced_accuracy(sides: np.ndarray, marks: np.ndarray) -> float:
    """A sentence that has no passage, and so no side, counts as wrong."""
    return float(50 * (np.mean(sides[marks == "pro"] > 0) + np.mean(sides[marks == "con"] < 0)))


def print_sides(data: Path, folder: Path, mixed: Shop) -> None:
    sentences, reviews = hu_liu(data)
    ways = {
        "A shop of its own": read_in(Shop.of_reviews(reviews, folder / "hu-liu"), sentences),
        f"Among {OTHERS_FOR_EACH} times as many": read_in(mixed, sentences),
        "The same, from word vectors alone": read_in(mixed, sentences, from_word_vectors=True),
    }
    marks = np.array(sentences["side"].to_pylist())
    is_marked = (marks == "pro") | (marks == "con")
    is_dev = np.array([product.startswith(DEV_PRODUCTS) for product in sentences["product_id"].to_pylist()])
    groups = {"All five products": is_marked, "The three held out": is_marked & ~is_dev}
    header = ["Balanced accuracy", *(f"{name} ({chosen.sum():,} sentences)" for name, chosen in groups.items())]
    rows = [[*header, "Read by the encoder", "Without a side"]]
    for way, read in ways.items():
        accuracies = [f"{balanced_accuracy(read.sides[chosen], marks[chosen]):.1f}" for chosen in groups.values()]
        rows.append(
            [way, *accuracies, f"{read.is_encoded[is_marked].mean():.0%}", str(sum(read.sides[is_marked] == 0))]
        )
    print_table(rows)


def print_telling(data: Path, folder: Path, mixed: Shop) -> None:
    values = {"file": str(data / "opinions/helpful-sentences.parquet"), "most": HELPFUL_SENTENCES}
    sentences = duckdb.connect().sql(HELD_OUT, params=values).to_arrow_table()
    read = read_in(Shop.of_reviews(sentences.drop_columns("helpful"), folder / "helpful-sentences"), sentences)
    texts, helpful = sentences["text"].combine_chunks(), sentences["helpful"].to_numpy()
    quick = mixed.from_word_vectors(texts)
    sums, sizes = (np.bincount(quick.owners, quick.sizes * factor, len(texts)) for factor in (quick.tells, 1))
    lengths = np.array([len(text) for text in texts.to_pylist()])
    ways = {
        f"A shop of these, {read.is_encoded.mean():.0%} read by the encoder": read.tells,
        "From another shop's word vectors alone": sums / sizes.clip(1),
        "Length": lengths,
        "The logarithm of length": np.log(lengths),
    }
    rows = [[way, *(f"{test(own, helpful)[0]:.3f}" for test in (pearsonr, spearmanr))] for way, own in ways.items()]
    print_table([[f"{len(texts):,} held-out sentences", "Pearson", "Spearman"], *rows])
