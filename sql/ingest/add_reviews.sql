-- Adds one batch of review rows.
INSERT INTO read_rows
SELECT
    $file,
    row_number,
    coalesce(problem, CASE
        WHEN nullif(product_id, '') IS NULL THEN 'no product_id'
        -- Products that share their first digits would become one.
        WHEN is_rounded(product_id) THEN 'a spreadsheet has rounded the product_id'
    END),
    row_hash,
    key,
    md5(text),
    length(text) >= 64,
    product_id,
    nullif(review_id, ''),
    title,
    text,
    shown_title,
    shown_text,
    written_title,
    written_text,
    -- Control characters alone are no text.
    NOT regexp_matches(concat(title, shown_title, text, shown_text), '[^\x00-\x20\x7f-\x9f]') AND len(photo_list) = 0,
    photo_list,
    category,
    product_title,
    group_of(group_id),
    language,
    verified_of(verified),
    incentivized_of(incentivized),
    personal_data,
    reviewer_id::UBIGINT,
    own_cells,
    reply,
    withheld,
    reply_to,
    machine_time,
    CASE WHEN may_be_corrected(posted_at) THEN posted_at END,
    CASE WHEN machine_time IS NULL THEN posted_at END,
    rating,
    votes,
    down_votes,
    total_votes,
    label,
    split,
    photos
FROM (SELECT *, machine_time_of(posted_at) AS machine_time FROM batch);
