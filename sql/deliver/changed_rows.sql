-- The rows to write into one of the shop's tables.
SELECT table_rows.*, pages.page_hash FROM table_rows JOIN pages USING (product_id) WHERE pages.is_changed ORDER BY product_id;
