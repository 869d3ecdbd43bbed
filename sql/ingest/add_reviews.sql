-- Adds one batch of review rows.
INSERT INTO read_rows
SELECT
    $file,
    row_number,
    coalesce(problem, CASE WHEN nullif(product_id, '') IS NULL THEN 'no product_id' END),
    md5_number(whole_row),
    product_id,
    nullif(review_id, ''),
    title,
    text,
    title IS NULL AND text IS NULL AND len(photo_list) = 0,
    photo_list,
    category,
    product_title,
    machine_time,
    CASE WHEN machine_time IS NULL THEN posted_at END,
    rating,
    votes,
    down_votes,
    total_votes,
    label,
    split,
    published,
    hidden,
    photos
FROM (SELECT *, machine_time_of(posted_at) AS machine_time FROM batch);
