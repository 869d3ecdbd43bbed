-- What the ledger keeps of one batch of product rows.
SELECT
    row_number,
    coalesce(problem, CASE WHEN nullif(product_id, '') IS NULL THEN 'no product_id' END) AS problem,
    product_id,
    title,
    description AS text,
    photo_list AS photos,
    category,
    group_of(group_id) AS group_id
FROM batch;
