-- Complaints that take a greater share of a product's reviews in its last 90 days than before.
WITH counted AS (
    SELECT
        product_id,
        review_id,
        posted_at > max(posted_at) OVER (PARTITION BY product_id) - INTERVAL 90 DAYS AS is_recent
    FROM top_reviews
    JOIN (SELECT DISTINCT product_id, reviews_read FROM topics) USING (product_id)
    ANTI JOIN review_flags USING (product_id, review_id)
    WHERE posted_at IS NOT NULL
    -- Topics are counted in a product's latest reviews.
    QUALIFY row_number() OVER (PARTITION BY product_id ORDER BY posted_at DESC, review_id) <= reviews_read
),
periods AS (
    SELECT product_id, count_if(is_recent) AS recent_reviews, count_if(NOT is_recent) AS earlier_reviews
    FROM counted
    GROUP BY product_id
),
complaints AS (
    SELECT
        product_id,
        topic_id,
        count(DISTINCT review_id) FILTER (is_recent) AS recent,
        count(DISTINCT review_id) FILTER (NOT is_recent) AS earlier,
        min(quote) FILTER (is_recent) AS example
    FROM review_topics
    JOIN counted USING (product_id, review_id)
    WHERE polarity = 'con'
    GROUP BY product_id, topic_id
)
SELECT
    product_id,
    label,
    recent AS recent_complaints,
    round(recent / recent_reviews, 2) AS recent_share,
    round(earlier / earlier_reviews, 2) AS earlier_share,
    example
FROM complaints
JOIN periods USING (product_id)
JOIN topics USING (product_id, topic_id)
WHERE recent >= 3 AND earlier_reviews >= 10 AND recent_share > earlier_share
ORDER BY recent - recent_reviews * earlier / earlier_reviews DESC, product_id, label
LIMIT 20;
