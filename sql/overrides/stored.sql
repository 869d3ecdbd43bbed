-- The overrides as they were last stored, each with its published reviews and its lost ones.
WITH named AS (SELECT DISTINCT line, action, position, named_product_id, named_review_id FROM review_overrides),
-- Asking by rowid reads no other review's text, as long as DuckDB cannot move another join before it.
texts AS MATERIALIZED (FROM reviews WHERE rowid IN (SELECT reviews.rowid FROM reviews SEMI JOIN review_overrides USING (product_id, review_id))),
seen AS (
    SELECT line, product_id, review_id, rating, posted_at, document_of(title, text) AS document, md5(document) AS wording
    FROM review_overrides
    JOIN texts USING (product_id, review_id)
    UNION ALL BY NAME
    FROM stored_lost_reviews
)
FROM named LEFT JOIN seen USING (line) ORDER BY line, product_id, review_id;
