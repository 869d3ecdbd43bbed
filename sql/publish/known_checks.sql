-- The quotes of these products that the encoder has checked already.
SELECT product_id, key, vector FROM stored_checks SEMI JOIN wanted USING (product_id);
