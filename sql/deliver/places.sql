-- The rows of an export, in order.
FROM places ORDER BY product_id, display_rank;
