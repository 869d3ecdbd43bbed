-- Parses one batch of review rows.
INSERT INTO parsed_rows
WITH parsed AS (
    SELECT
        *,
        votes_of(votes) AS up,
        coalesce(count_of(total_votes), total_votes_of(votes)) AS total,
        publication_of(published) AS is_published
    FROM batch
)
SELECT
    $file,
    row_number,
    coalesce(problem, CASE WHEN nullif(product_id, '') IS NULL THEN 'no product_id' END),
    md5_number(whole_row),
    product_id,
    nullif(review_id, ''),
    title,
    text,
    bare_rating_of(rating),
    stated_rating_of(rating),
    coalesce(month_of(posted_at), time_of(posted_at)),
    day_first(posted_at),
    month_first(posted_at),
    up,
    coalesce(votes_of(down_votes), CASE WHEN total >= up THEN total - up END),
    CASE WHEN count_of(label) <= 4 THEN count_of(label) END,
    split_of(split),
    is_published,
    photo_list,
    category,
    product_title,
    CASE
        WHEN NOT is_published THEN 'not published: ' || left(published, 40)
        WHEN truth_of(hidden) THEN 'not published: hidden'
        WHEN title IS NULL AND text IS NULL AND len(photo_list) = 0 THEN 'no text, title or photo'
    END,
    {
        'rating': written(rating),
        'posted_at': written(posted_at),
        'votes': written(votes),
        'down_votes': written(down_votes),
        'label': written(label),
        'split': written(split),
        'published': written(published),
        'photos': photos
    }
FROM parsed;
