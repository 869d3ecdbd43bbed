-- Ranks one bucket. Equal scores are ordered by content, so neither votes nor row order can decide.
INSERT INTO ranked_reviews BY NAME
SELECT
    as_of,
    run_id,
    product_id,
    review_id,
    row_number() OVER (PARTITION BY product_id ORDER BY score DESC, text_key, review_id) AS rank,
    score,
    rank AS display_rank
FROM incoming, this_run
ORDER BY product_id, rank;
