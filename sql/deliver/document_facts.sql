-- Each document's hash, and its size in bytes.
SELECT product_id, md5(document), strlen(document) FROM documents ORDER BY product_id;
