-- What must be known of a batch of review rows before they are dealt into buckets, in their order.
SELECT
    coalesce(problem, CASE
        WHEN nullif(product_id, '') IS NULL THEN 'no product_id'
        -- Products that share their first digits would become one.
        WHEN is_rounded(product_id) THEN 'a spreadsheet has rounded the product_id'
    END) AS problem,
    machine_time,
    CASE WHEN machine_time IS NULL THEN posted_at END AS time_cell,
    rating AS rating_cell
FROM (SELECT *, machine_time_of(posted_at) AS machine_time FROM batch);
