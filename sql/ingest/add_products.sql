-- Adds one batch of product rows.
INSERT INTO product_rows
SELECT
    $file,
    row_number,
    coalesce(problem, CASE WHEN nullif(product_id, '') IS NULL THEN 'no product_id' END),
    product_id,
    title,
    description,
    photo_list,
    category,
    group_of(group_id)
FROM batch;
