-- The export from a warehouse of format 5 or older, which has no variants, languages or overrides.
-- Each product's first reviews on a date, in the page's order. One that has left the sources since makes way.
WITH chosen AS (
    FROM ranked_reviews
    SEMI JOIN reviews USING (product_id, review_id)
    WHERE as_of = $as_of
    QUALIFY row_number() OVER (PARTITION BY product_id ORDER BY display_rank) <= $top
)
SELECT
    as_of, product_id, review_id, display_rank, rank, score, title, text, rating, posted_at, votes, down_votes,
    product_id AS review_product_id,
    NULL::VARCHAR AS display_reason,
    NULL::VARCHAR AS language,
    NULL::BOOLEAN AS verified,
    NULL::VARCHAR AS reply,
    NULL::VARCHAR[] AS photos,
    'ranked' AS arm
FROM chosen
JOIN reviews USING (product_id, review_id);
