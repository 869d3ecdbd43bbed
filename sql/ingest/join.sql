-- The index and the remarks of all products. It returns the buckets that held or hold a touched one.
CREATE TABLE product_index AS
FROM (FROM earlier_index ANTI JOIN touched USING (product_id) UNION ALL FROM new_index) ORDER BY bucket, product_id;

CREATE TABLE remarks AS
FROM earlier_remarks ANTI JOIN touched USING (product_id) UNION ALL SELECT * EXCLUDE (bucket) FROM new_remarks;

SELECT bucket FROM earlier_index SEMI JOIN touched USING (product_id) UNION SELECT bucket FROM new_index ORDER BY 1;
