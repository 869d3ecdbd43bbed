-- One JSON document for each product. It has no date or score, so it changes only when a shopper would see a change.
CREATE TEMPORARY TABLE documents AS
WITH listed AS (
    SELECT product_id, any_value(arm) AS arm, list(shown ORDER BY display_rank) AS reviews
    FROM (
        SELECT product_id, arm, display_rank, struct_pack(*COLUMNS(lambda name: name NOT IN ('as_of', 'product_id', 'rank', 'score', 'arm'))) AS shown
        FROM (SELECT * REPLACE (strftime(posted_at, '%Y-%m-%dT%H:%M:%SZ') AS posted_at) FROM places)
    )
    GROUP BY product_id
),
discussed AS (
    SELECT
        product_id,
        list(
            struct_pack(topic_id, label, reviews, mean_rating := round(mean_rating, 2), pros, cons)
            ORDER BY reviews DESC, topic_id
        ) AS topics
    FROM page_topics
    GROUP BY product_id
),
quoted AS (
    SELECT product_id, list(struct_pack(topic_id, label, polarity, review_id, quote, incentivized) ORDER BY position) AS highlights
    FROM highlights
    JOIN (SELECT product_id, review_id, coalesce(incentivized, false) AS incentivized FROM reviews) USING (product_id, review_id)
    LEFT JOIN page_topics USING (product_id, topic_id)
    GROUP BY product_id
)
SELECT
    product_id,
    to_json(struct_pack(
        product_id,
        title := products.title,
        arm,
        reviews,
        topics := coalesce(discussed.topics, []),
        highlights := coalesce(quoted.highlights, [])
    ))::VARCHAR AS document
FROM listed
LEFT JOIN products USING (product_id)
LEFT JOIN discussed USING (product_id)
LEFT JOIN quoted USING (product_id);
