-- The products whose rows in the shop's table must go, or be written.
SELECT product_id, product_id IN (SELECT product_id FROM delivered) AS is_there
FROM (SELECT product_id FROM delivered UNION SELECT product_id FROM pages)
ANTI JOIN (FROM pages WHERE NOT is_changed) USING (product_id)
ORDER BY product_id;
