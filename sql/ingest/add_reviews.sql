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
    -- Control characters alone are no text.
    NOT regexp_matches(coalesce(title, '') || coalesce(text, ''), '[^\x00-\x20\x7f-\x9f]') AND len(photo_list) = 0,
    photo_list,
    category,
    product_title,
    written(group_id),
    language,
    verified_of(verified),
    reply,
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
