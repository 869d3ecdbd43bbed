-- For each bucket, all rows of its touched products' reviews that another product has too.
SELECT for_bucket, shared_reviews.*
FROM (SELECT DISTINCT ledger_bucket AS for_bucket, identity FROM shared_reviews SEMI JOIN touched USING (product_id))
JOIN shared_reviews USING (identity);
