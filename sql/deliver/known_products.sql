-- How many of the products at a destination the workspace has now, and how many it has now or had on a date that it keeps.
SELECT
    (SELECT count(*) FROM found SEMI JOIN products USING (product_id)),
    (SELECT count(*) FROM found SEMI JOIN (SELECT product_id FROM products UNION ALL SELECT product_id FROM ranked_reviews) USING (product_id));
