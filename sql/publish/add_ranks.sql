-- One bucket's ranking and flags, and the stars of each product's reviews beside those of the five that are shown first.
INSERT INTO ranked_reviews BY NAME
SELECT as_of, run_id, product_id, review_id, rank, score, display_rank, group_id, group_rank, is_held_back
FROM incoming, this_run
ORDER BY product_id, rank;

INSERT INTO review_flags BY NAME
SELECT as_of, run_id, product_id, review_id, unnest(incoming.flags, recursive := true)
FROM incoming, this_run
ORDER BY product_id, review_id;

INSERT INTO star_mix BY NAME
SELECT
    as_of,
    run_id,
    product_id,
    greatest(1, round(rating))::INTEGER AS stars,
    count(*) AS reviews,
    count(*) / sum(count(*)) OVER product AS share,
    count_if(display_rank <= 5 AND NOT is_hidden) AS top_five,
    top_five / nullif(sum(count_if(display_rank <= 5 AND NOT is_hidden)) OVER product, 0) AS top_five_share
FROM incoming, this_run
WHERE rating IS NOT NULL
GROUP BY as_of, run_id, product_id, stars
WINDOW product AS (PARTITION BY product_id)
ORDER BY product_id, stars;

INSERT INTO hidden_tally
SELECT if(rating IS NULL, NULL, greatest(1, round(rating))) AS stars, count_if(is_hidden), count(*) FROM incoming GROUP BY stars;
