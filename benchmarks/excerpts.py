"""What a shopper learns from the first five places, beside the openings that a shop's own sorts would show."""

from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from rouge_score.rouge_scorer import RougeScorer

from benchmarks.topics.corpora import space
from model.display.settings import MAIN_TOPICS

# The constants were chosen on the other products.
HELD_OUT = "('0x' || md5(product_id)[:2])::INTEGER % 2 = 1"
OURS = "Our excerpts"
FIRST_FIVE = f"""
CREATE OR REPLACE TEMPORARY TABLE first_five AS
WITH sorted AS (
    SELECT '{OURS}' AS sort, display_rank AS place, coalesce(excerpt, '') AS shown, * FROM top_reviews
    UNION ALL
    SELECT 'The openings of our five', display_rank, text[:320], * FROM top_reviews
    UNION ALL
    SELECT
        'The openings of most votes first',
        row_number() OVER (PARTITION BY product_id ORDER BY votes DESC, posted_at DESC, md5(review_id)), text[:320], *
    FROM top_reviews
    UNION ALL
    SELECT
        'The openings of longest first',
        row_number() OVER (PARTITION BY product_id ORDER BY length(text) DESC, review_id), text[:320], *
    FROM top_reviews
)
SELECT *, {HELD_OUT} AS is_held_out FROM sorted WHERE place <= 5
"""
# A passage in which an opening breaks off counts, if half of it is shown.
COVERED = f"""
WITH main AS (
    FROM topics QUALIFY row_number() OVER (PARTITION BY product_id ORDER BY reviews DESC, topic_id) <= {MAIN_TOPICS}
),
raised AS (
    SELECT sort, product_id, topic_id, polarity, count(DISTINCT review_id) AS voices
    FROM first_five JOIN review_topics USING (product_id, review_id) SEMI JOIN main USING (product_id, topic_id)
    WHERE contains(shown, if(sort = '{OURS}', quote, quote[:length(quote) // 2]))
    GROUP BY ALL
),
covered AS (
    SELECT sort, product_id, count(DISTINCT topic_id) AS topics, sum(voices - 1) AS repeats FROM raised GROUP BY ALL
),
products AS (SELECT product_id, avg(rating) AS stars, max(posted_at) AS newest FROM top_reviews GROUP BY ALL),
pages AS (
    SELECT
        sort, product_id, is_held_out, sum(length(shown)) AS characters, sum(length(text)) AS in_full,
        abs(avg(rating) - any_value(stars)) AS stars_off, count_if(length(text) > 5000) AS long,
        count_if(posted_at < newest - INTERVAL 5 YEAR) AS old, count(*) AS places
    FROM first_five JOIN products USING (product_id)
    GROUP BY ALL
)
SELECT
    sort,
    format('{{:.2f}}', avg(coalesce(topics, 0))),
    format('{{:.2f}}', avg(coalesce(topics, 0)) FILTER (is_held_out)),
    format('{{:.2f}}', avg(coalesce(repeats, 0))),
    format('{{:.2f}}', avg(stars_off)),
    format('{{:,.0f}}', avg(characters)),
    format('{{:,.0f}}', avg(in_full)),
    format('{{:.1f}}%', 100 * sum(long) / sum(places)),
    format('{{:.1f}}%', 100 * sum(old) / sum(places))
FROM pages LEFT JOIN covered USING (sort, product_id)
GROUP BY sort
ORDER BY sort
"""
JOKES = """
WITH marked AS (
    SELECT sort, is_held_out, funny_votes >= 5 AND funny_votes >= 0.3 * votes AS is_joke
    FROM first_five JOIN read_parquet($file) USING (product_id, review_id)
    WHERE sort <> 'The openings of our five'
)
SELECT
    sort,
    format('{} of {:,}', count_if(is_joke), count(*)),
    format('{} of {:,}', count_if(is_joke AND is_held_out), count_if(is_held_out))
FROM marked
GROUP BY sort
ORDER BY sort
"""
SHUFFLED = rf"""
WITH numbered AS (
    SELECT
        *,
        if(regexp_matches(text, '[.!?]$'), text, text || '.') AS sentence,
        row_number() OVER (PARTITION BY product_id ORDER BY md5(text), helpful) - 1 AS place
    FROM read_parquet($file)
)
SELECT
    product_id,
    (place // 8)::VARCHAR AS review_id,
    string_agg(sentence, ' ' ORDER BY place) AS text,
    list({{'text': sentence, 'helpful': helpful}} ORDER BY place) AS sentences,
    {HELD_OUT} AS is_held_out
FROM numbered
GROUP BY ALL
HAVING count(*) = 8
ORDER BY ALL
"""
# A sentence counts as shown if either half of it is.
SENTENCES = r"""
CREATE OR REPLACE TEMPORARY MACRO plain(text) AS regexp_replace(text, '[^\pL\pN]+', '', 'g');
WITH sentences AS (
    SELECT
        product_id, review_id, is_held_out, display_rank, plain(one.text) AS sentence, one.helpful,
        length(one.text) AS characters, plain(excerpt) AS excerpt, plain(top_reviews.text[:320]) AS opening,
        [sentence[:length(sentence) // 2], sentence[length(sentence) // 2:]] AS halves
    FROM (SELECT *, unnest(sentences) AS one FROM shuffled) JOIN top_reviews USING (product_id, review_id)
),
gains AS (
    SELECT
        is_held_out,
        display_rank,
        avg(helpful) FILTER (contains(excerpt, halves[1]) OR contains(excerpt, halves[2])) - avg(helpful) AS ours,
        arg_max(helpful, characters) - avg(helpful) AS longest,
        avg(helpful) FILTER (contains(opening, halves[1])) - avg(helpful) AS opening
    FROM sentences
    GROUP BY product_id, review_id, is_held_out, display_rank
)
SELECT name, count(*)::VARCHAR, format('{:+.3f}', avg(COLUMNS('ours|longest|opening')))
FROM gains, (VALUES ('All'), ('Held out'), ('The first five places'), ('Those, held out')) AS parts (name)
WHERE (is_held_out OR name NOT ILIKE '%held out') AND (display_rank <= 5 OR name IN ('All', 'Held out'))
GROUP BY name
ORDER BY name
"""


def coverage_rows(warehouse: duckdb.DuckDBPyConnection) -> list[list[str]]:
    header = ["First five", f"Topics, of {MAIN_TOPICS}", "Held out", "Points repeated", "Stars off", "Characters"]
    header += ["In full", "Over 5,000 characters", "Over five years old"]
    return [header, *map(list, warehouse.execute(FIRST_FIVE).execute(COVERED).fetchall())]


def joke_rows(data: Path, warehouse: duckdb.DuckDBPyConnection) -> list[list[str]]:
    """Only this benchmark reads Steam's funny votes. No workspace has them."""
    found = warehouse.execute(FIRST_FIVE).execute(JOKES, {"file": str(data / "steam/context.parquet")}).fetchall()
    return [["First five", "Places held by a joke", "Held out"], *map(list, found)]


def shuffled_reviews(data: Path) -> pa.Table:
    """Each has eight sentences on one product."""
    file = str(data / "opinions/helpful-sentences.parquet")
    return duckdb.connect().sql(SHUFFLED, params={"file": file}).to_arrow_table()


def sentence_rows(shuffled: pa.Table, warehouse: duckdb.DuckDBPyConnection) -> list[list[str]]:
    found = warehouse.register("shuffled", shuffled).execute(SENTENCES).fetchall()
    return [["Above the review's mean", "Reviews", "Excerpt", "Longest sentence", "Opening"], *map(list, found)]


def rouge_rows(data: Path, warehouse: duckdb.DuckDBPyConnection) -> list[list[str]]:
    """F1 with stemming, as a mean over three people's summaries. The hotels have no votes, so that sort is random."""
    people = [row for row in space(data).to_pylist() if row["writer"] == "people"]
    query = "SELECT sort, product_id, string_agg(shown, ' ' ORDER BY place) FROM first_five GROUP BY ALL ORDER BY ALL"
    scorer = RougeScorer(["rouge1", "rouge2", "rougeL"], use_stemmer=True)
    scores: dict[str, list[list[float]]] = {}
    for sort, hotel, shown in warehouse.execute(FIRST_FIVE).execute(query).fetchall():
        for summary in (row["text"] for row in people if row["product_id"] == hotel):
            found = scorer.score(summary, shown)
            scores.setdefault(sort, []).append([*(one.fmeasure for one in found.values()), found["rouge2"].recall])
    rows = [[sort, *(f"{100 * mean:.1f}" for mean in np.mean(own, 0))] for sort, own in scores.items()]
    return [["First five", "ROUGE-1", "ROUGE-2", "ROUGE-L", "ROUGE-2, recall"], *rows]
