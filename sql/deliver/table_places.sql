-- The rows of the shop's table of reviews.
SELECT places.*, coalesce(topic_ids, []) AS topic_ids FROM places LEFT JOIN raised USING (product_id, display_rank);
