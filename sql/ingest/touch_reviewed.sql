-- The products whose rows differ between the ledgers that were replaced and those that replace them.
-- One with a remark counts too, since the remark names a row and a file, and the order of the rows may decide its ids.
INSERT INTO touched
SELECT product_id
FROM (SELECT product_id, key, -1 AS sign FROM former_rows UNION ALL SELECT product_id, key, 1 FROM fresh_rows)
GROUP BY product_id
HAVING sum(sign * hash(key)::HUGEINT) <> 0 OR product_id IN (SELECT product_id FROM earlier_remarks);

-- A row without a product can withdraw a review by its id.
INSERT INTO touched
SELECT DISTINCT product_id
FROM ledger_rows
SEMI JOIN (FROM (FROM former_rows UNION ALL FROM fresh_rows) WHERE problem IS NOT NULL) USING (review_id)
ANTI JOIN touched USING (product_id);
