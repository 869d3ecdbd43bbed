-- All pages, those to write, those to remove, and the length of the longest id.
SELECT
    (SELECT count(*) FROM pages),
    (SELECT count(*) FROM pages WHERE is_changed),
    (SELECT count(DISTINCT product_id) FROM delivered ANTI JOIN pages USING (product_id)),
    (SELECT coalesce(max(greatest(length(product_id), length(review_id), length(review_product_id))), 0) FROM places);
