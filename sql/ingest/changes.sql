-- How the rows that came or went can bear on other products. On a first reading, every product is touched anyway.
SELECT ledger_bucket, text_hash, identity, own_split, NULL::VARCHAR AS review_id
FROM both_rows
SEMI JOIN (FROM compared WHERE has_changed) USING (product_id)
WHERE NOT $is_first
GROUP BY ledger_bucket, key, turn, text_hash, identity, own_split
HAVING sum(sign) <> 0
UNION ALL
-- A row without a product can withdraw a review by its id.
SELECT DISTINCT ledger_bucket, NULL, NULL, NULL, review_id FROM both_rows WHERE problem IS NOT NULL AND NOT $is_first;
