-- The products whose rows in the shop's table must go.
SELECT DISTINCT product_id FROM delivered ANTI JOIN (FROM pages WHERE NOT is_changed) USING (product_id) ORDER BY 1;
