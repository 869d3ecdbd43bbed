-- The rows whose long text, or whose review, stands under several products. It returns the products of the former.
CREATE TABLE shared_texts AS
FROM mates SEMI JOIN (SELECT text_hash FROM mates GROUP BY ALL HAVING min(product_id) < max(product_id)) USING (text_hash);

CREATE TABLE shared_reviews AS
SELECT DISTINCT *
FROM mates
-- A review can only move from one file to another.
SEMI JOIN (SELECT identity FROM mates GROUP BY ALL HAVING min(product_id) < max(product_id) AND min(file) < max(file)) USING (identity);

SELECT DISTINCT ledger_bucket, product_id FROM shared_texts;
