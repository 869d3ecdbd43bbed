-- The products that are new, changed or gone.
CREATE OR REPLACE TEMPORARY TABLE changed_products AS
SELECT product_id FROM catalogue_index ANTI JOIN stored_digests USING (product_id, digest)
UNION
SELECT product_id FROM (SELECT product_id FROM products UNION SELECT product_id FROM reviews) ANTI JOIN catalogue_index USING (product_id);
