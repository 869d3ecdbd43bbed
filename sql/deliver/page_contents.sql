-- What the documents are made of, as JSON. It has no date or score, so it changes only when a shopper would see a change.
CREATE TEMPORARY VIEW page_reviews AS
SELECT
    product_id,
    display_rank,
    to_json(struct_pack(*COLUMNS(lambda name: name NOT IN ('as_of', 'product_id', 'rank', 'score', 'arm'))))::VARCHAR AS review
FROM (
    SELECT
        whole_pages.* REPLACE (strftime(posted_at, '%Y-%m-%dT%H:%M:%SZ') AS posted_at),
        coalesce(topic_ids, []) AS topic_ids,
        map(coalesce(topic_ids, []), coalesce(raised.quotes, [])) AS topic_quotes
    FROM whole_pages
    LEFT JOIN raised USING (product_id, display_rank)
);

CREATE TEMPORARY TABLE page_heads AS
WITH discussed AS (
    SELECT product_id, list(struct_pack(topic_id, label, reviews, mean_rating, pros, cons) ORDER BY position) AS topics
    FROM page_topics
    GROUP BY product_id
),
quoted AS (
    SELECT product_id, list(struct_pack(topic_id, label, polarity, review_id, quote, incentivized) ORDER BY position) AS highlights
    FROM page_highlights
    GROUP BY product_id
)
SELECT
    product_id,
    to_json(struct_pack(
        product_id,
        title := products.title,
        arm,
        summary := struct_pack(reviews, mean_rating, stars := {'1': stars_1, '2': stars_2, '3': stars_3, '4': stars_4, '5': stars_5}),
        topics := coalesce(discussed.topics, []),
        highlights := coalesce(quoted.highlights, [])
    ))::VARCHAR AS head
FROM page_summary
JOIN (SELECT product_id, arm FROM whole_pages WHERE display_rank = 1) USING (product_id)
LEFT JOIN products USING (product_id)
LEFT JOIN discussed USING (product_id)
LEFT JOIN quoted USING (product_id);
