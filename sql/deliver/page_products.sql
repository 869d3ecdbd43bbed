-- The products that have a page.
SELECT DISTINCT product_id FROM places;
