-- The documents to write.
SELECT product_id, document FROM documents SEMI JOIN changed USING (product_id) ORDER BY product_id;
