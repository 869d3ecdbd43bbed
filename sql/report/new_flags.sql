-- The reviews in `new_flags` with all their flags, the likeliest mistakes first: those with votes, then critics.
WITH chosen AS (
    SELECT product_id, review_id, count(*) OVER () AS total,
        row_number() OVER (ORDER BY bool_and(flag = 'duplicate'), max(votes) DESC NULLS LAST, min(rating), product_id, review_id) AS turn
    FROM new_flags
    GROUP BY product_id, review_id
    QUALIFY turn <= $most
),
flagged AS (
    SELECT product_id, review_id, list(struct_pack(flag, evidence) ORDER BY flag) AS flags
    FROM review_flags
    SEMI JOIN chosen USING (product_id, review_id)
    GROUP BY product_id, review_id
),
-- Asking by rowid reads no other review's text, as long as DuckDB cannot move another join before it.
texts AS MATERIALIZED (FROM reviews WHERE rowid IN (SELECT reviews.rowid FROM reviews SEMI JOIN chosen USING (product_id, review_id)))
SELECT
    product_id, left(products.title, 240) AS product_title, product_id AS review_product_id, review_id, texts.title,
    left(text, $characters) || if(length(text) > $characters, '…', '') AS text,
    rating, posted_at, votes, verified, incentivized, NULL AS reply, flags, total,
    coalesce((
        SELECT list(address ORDER BY position) FROM photos
        WHERE photos.product_id = chosen.product_id AND photos.review_id = chosen.review_id
    ), []) AS photos
FROM chosen
JOIN flagged USING (product_id, review_id)
JOIN texts USING (product_id, review_id)
JOIN products USING (product_id)
ORDER BY turn;
