-- Some published products, and their variants.
SELECT product_id, group_id
FROM products
WHERE product_id IN (SELECT unnest($products::VARCHAR[]))
    OR group_id IN (SELECT group_id FROM products WHERE product_id IN (SELECT unnest($products::VARCHAR[])));
