-- The rows to write into the shop's table.
SELECT places.*, pages.page_hash FROM places JOIN pages USING (product_id) WHERE is_changed ORDER BY product_id, display_rank;
