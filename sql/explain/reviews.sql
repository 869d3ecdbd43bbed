-- A product's reviews on a date, in the page's order, with their photos. Their texts are what was scored.
WITH pictured AS (
    SELECT review_id, list(address ORDER BY position) AS photos FROM photos WHERE product_id = $product GROUP BY review_id
),
shown AS (SELECT review_id, display_reason, true AS is_shown FROM top_reviews WHERE product_id = $product)
SELECT
    review_id, rank, display_rank, score, rating, posted_at, votes, down_votes, photos, display_reason, incentivized,
    coalesce(content_title, title) AS title,
    coalesce(content_text, text) AS text,
    is_shown IS NULL AS is_hidden
FROM ranked_reviews
JOIN reviews USING (product_id, review_id)
LEFT JOIN pictured USING (review_id)
LEFT JOIN shown USING (review_id)
WHERE as_of = $as_of AND product_id = $product
ORDER BY display_rank;
