-- Evenly spread descriptions.
SELECT left(description, 2000) FROM products
WHERE description IS NOT NULL AND rowid % (SELECT 1 + count(*) // 300 FROM products) = 0;
