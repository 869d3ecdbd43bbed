-- The published reviews of some products' groups, and those of any product with some ids, or with the time and text of one.
WITH named AS (FROM products WHERE product_id IN (SELECT unnest($products::VARCHAR[])) AND group_id IS NOT NULL)
SELECT
    product_id, group_id, review_id, rating, posted_at,
    document_of(reviews.title, text) AS document,
    md5(document_of(coalesce(content_title, reviews.title), coalesce(content_text, text))) AS text_key,
    length(concat_ws(chr(10), coalesce(content_title, reviews.title), coalesce(content_text, text))) AS length
FROM reviews
JOIN products USING (product_id)
WHERE review_id IN (SELECT unnest($ids::VARCHAR[]))
    OR group_id IN (SELECT group_id FROM named)
    OR (posted_at, text) IN (SELECT (posted_at, text) FROM reviews WHERE review_id IN (SELECT unnest($ids::VARCHAR[])))
ORDER BY product_id, review_id;
