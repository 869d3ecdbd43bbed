-- Reviews in the order in which they deserve room on the page: each product's first three, then its next three.
-- The products in $first lead, then those with the most reviews.
WITH ranked AS (
    SELECT product_id, review_id, display_rank, display_reason
    -- A warehouse that is not migrated yet has no display_reason.
    FROM (FROM top_reviews UNION ALL BY NAME SELECT NULL::VARCHAR AS display_reason)
    WHERE as_of = $as_of
),
sized AS (
    SELECT product_id, count(*) AS reviews, row_number() OVER (ORDER BY NOT list_contains($first, product_id), count(*) DESC, product_id) AS place
    FROM ranked
    GROUP BY product_id
),
chosen AS (
    SELECT *, (display_rank - 1) // 3 AS turn
    FROM ranked
    JOIN sized USING (product_id)
    ORDER BY turn, place, display_rank
    LIMIT $most
)
SELECT
    product_id,
    left(products.title, 120) AS product_title,
    chosen.reviews,
    review_id,
    display_rank,
    display_reason,
    round(rating, 1) AS rating,
    votes,
    left(reviews.title, 120) AS title,
    left(text, $characters) || if(length(text) > $characters, '…', '') AS text
FROM chosen
JOIN reviews USING (product_id, review_id)
JOIN products USING (product_id)
ORDER BY turn, place, display_rank;
