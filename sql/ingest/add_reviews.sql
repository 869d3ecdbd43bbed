-- Parses one batch of review rows.
INSERT INTO review_rows
WITH parsed AS (
    SELECT
        *,
        rating_of(rating) AS read_rating,
        plausible(any_time_of(posted_at)) AS read_posted_at,
        count_of(votes) AS read_votes,
        count_of(down_votes) AS read_down_votes
    FROM batch
)
SELECT
    $file,
    row_number,
    coalesce(problem, CASE WHEN nullif(product_id, '') IS NULL THEN 'no product_id' END),
    md5_number(whole_row),
    product_id,
    -- A derived id must be the same tomorrow: no votes, no row number, and photo addresses only if there is nothing else.
    coalesce(
        nullif(review_id, ''),
        left(md5(json_array(
            product_id, title, text, epoch_us(read_posted_at), CASE WHEN coalesce(title, text) IS NULL THEN photos END
        )::VARCHAR), 16)
    ),
    title,
    text,
    read_rating,
    read_posted_at,
    read_votes,
    read_down_votes,
    photo_list,
    nullif(category, ''),
    CASE
        WHEN NOT is_published(published) THEN 'not published: ' || left(published, 40)
        WHEN title IS NULL AND text IS NULL AND len(photo_list) = 0 THEN 'no text, title or photo'
    END,
    [
        value FOR value IN [
            {'field': 'rating', 'cell': CASE WHEN read_rating IS NULL THEN written(rating) END},
            {'field': 'posted_at', 'cell': CASE WHEN read_posted_at IS NULL THEN written(posted_at) END},
            {'field': 'votes', 'cell': CASE WHEN read_votes IS NULL THEN written(votes) END},
            {'field': 'down_votes', 'cell': CASE WHEN read_down_votes IS NULL THEN written(down_votes) END}
        ] IF value.cell IS NOT NULL
    ]
FROM parsed;
