-- Gives later rows that share a key an occurrence number. Run until it changes nothing,
-- since a numbered id may equal one that a source really has, which then keeps it.
UPDATE verdicts
SET review_id = verdicts.review_id || '#' || later.occurrence, is_renamed = true
FROM (
    SELECT
        file,
        row_number,
        row_number() OVER (PARTITION BY product_id, review_id ORDER BY is_renamed, file, row_number) AS occurrence
    FROM verdicts
    WHERE reason IS NULL
    QUALIFY occurrence > 1
) AS later
WHERE verdicts.file = later.file AND verdicts.row_number = later.row_number;
