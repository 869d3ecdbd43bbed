-- Evenly spread samples of the reviews and of the descriptions.
SELECT
    (
        SELECT list(left(text, 2000)) FROM reviews
        WHERE text IS NOT NULL AND rowid % (SELECT 1 + count(*) // 3000 FROM reviews) = 0
    ) AS reviews,
    (
        SELECT list(left(description, 2000)) FROM products
        WHERE description IS NOT NULL AND rowid % (SELECT 1 + count(*) // 300 FROM products) = 0
    ) AS descriptions;
