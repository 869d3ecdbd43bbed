-- How many products have a page.
SELECT count(DISTINCT product_id) FROM places;
