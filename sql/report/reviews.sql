-- Reviews in the order in which they deserve room on the page: each product's first three, then its next three.
-- The products in $first lead, with their whole first five, and then come those with the most reviews.
-- Texts are whole until their parts beyond $beginning characters fill $rest_bytes. Later ones have only that beginning.
-- It does not read top_reviews, which would join every review with its rank.
WITH ranked AS NOT MATERIALIZED (
    SELECT product_id, review_id, display_rank
    FROM ranked_reviews
    ANTI JOIN (FROM review_overrides WHERE action = 'hide') USING (product_id, review_id)
    WHERE as_of = $as_of
),
explained AS (
    SELECT product_id, position AS display_rank, reason AS display_reason FROM page_places WHERE as_of = $as_of AND language IS NULL
),
sized AS (
    SELECT
        product_id, count(*) AS reviews, list_contains($first, product_id) AS is_first,
        row_number() OVER (ORDER BY NOT is_first, count(*) DESC, product_id) AS place
    FROM ranked
    GROUP BY product_id
),
chosen AS MATERIALIZED (
    SELECT *, if(is_first AND display_rank <= 5, 0, (display_rank - 1) // 3) AS turn
    FROM ranked
    JOIN sized USING (product_id)
    ORDER BY turn, place, display_rank
    LIMIT $most
),
-- Asking by rowid reads no other review's text.
texts AS MATERIALIZED (
    SELECT product_id, review_id, rating, posted_at, votes, incentivized, title, left(text, $characters + 1) AS text
    FROM reviews
    WHERE rowid IN (SELECT reviews.rowid FROM reviews SEMI JOIN chosen USING (product_id, review_id))
),
measured AS (
    SELECT chosen.*, strlen(text[$beginning + 1:$characters]) AS rest
    FROM chosen JOIN texts USING (product_id, review_id)
),
fitted AS (
    SELECT *, if(sum(rest) OVER (ORDER BY turn, place, display_rank) <= $rest_bytes, $characters, $beginning) AS kept
    FROM measured
)
SELECT
    product_id,
    left(products.title, 240) AS product_title,
    fitted.reviews,
    review_id,
    display_rank,
    display_reason,
    round(rating, 1) AS rating,
    posted_at::DATE::VARCHAR AS posted_on,
    votes,
    coalesce(incentivized, false)::INTEGER AS incentivized,
    left(texts.title, 400) AS title,
    left(text, kept) AS text,
    coalesce(length(text) > kept, false)::INTEGER AS is_cut
FROM fitted
JOIN texts USING (product_id, review_id)
JOIN products USING (product_id)
LEFT JOIN explained USING (product_id, display_rank)
ORDER BY turn, place, display_rank;
