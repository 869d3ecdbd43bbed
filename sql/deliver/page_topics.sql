-- The topics of one product or of all, labelled in the page's language where its reviewers name them in it.
CREATE OR REPLACE TEMPORARY TABLE page_topics AS
SELECT topics.* REPLACE (coalesce(translated.label, topics.label) AS label)
FROM topics
LEFT JOIN (FROM topic_labels WHERE language = $language) AS translated USING (product_id, topic_id)
WHERE $product::VARCHAR IS NULL OR product_id = $product;
