-- The main topics of each page and those of its highlights, labelled in the page's language where reviewers name them in it.
CREATE TEMPORARY TABLE page_topics AS
WITH shown AS (SELECT product_id, review_id FROM whole_pages WHERE review_product_id = product_id)
SELECT
    product_id,
    row_number() OVER (PARTITION BY product_id ORDER BY reviews DESC, topic_id)::INTEGER AS position,
    topic_id,
    coalesce(translated.label, topics.label) AS label,
    reviews,
    round(mean_rating, 2) AS mean_rating,
    pros,
    cons
FROM topics
LEFT JOIN (FROM topic_labels WHERE language = $language) AS translated USING (product_id, topic_id)
SEMI JOIN (FROM review_topics SEMI JOIN shown USING (product_id, review_id)) USING (product_id, topic_id)
QUALIFY position <= $topics OR (product_id, topic_id) IN (SELECT (product_id, topic_id) FROM highlights);
