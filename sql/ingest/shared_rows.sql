-- The rows whose long text, or whose review, stands under several products. It returns the products of the former.
CREATE TABLE shared_texts AS
FROM mates SEMI JOIN (SELECT text_hash FROM mates GROUP BY ALL HAVING min(product_id) < max(product_id)) USING (text_hash);

CREATE TABLE shared_reviews AS
SELECT DISTINCT *
FROM mates SEMI JOIN (SELECT identity FROM mates GROUP BY ALL HAVING min(product_id) < max(product_id)) USING (identity);

SELECT DISTINCT product_id FROM shared_texts;
