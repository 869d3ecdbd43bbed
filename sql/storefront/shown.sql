-- The first five of some products, under our page and one sort.
SELECT first_five.*, products.title AS product_title
FROM first_five
JOIN products USING (product_id)
WHERE sort IN ('ours', $sort) AND list_contains($products, product_id)
ORDER BY list_position($products, product_id), place;
