-- The changed products' reviews as they were published, and a table for those that they have now.
CREATE TEMPORARY TABLE rows_before AS
SELECT product_id, review_id, rating, posted_at, md5(document_of(title, text)) AS wording
FROM reviews
WHERE rowid IN (SELECT reviews.rowid FROM reviews SEMI JOIN changed_products USING (product_id));

-- Only a row that is new has its `document`.
CREATE TEMPORARY TABLE rows_now AS SELECT *, NULL::VARCHAR AS document FROM rows_before LIMIT 0;
