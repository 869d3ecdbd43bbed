-- What a ledger keeps of the rows that were read: all that decides whether a row is kept, and none of its text.
SELECT
    file,
    row_number,
    ledger_bucket,
    row_hash,
    key,
    NULL::VARCHAR AS problem,
    product_id,
    review_id,
    is_derived,
    unfit,
    unhex(md5(json_array(
        title, text_md5, rating, epoch_us(posted_at), votes, down_votes, label, photos, category, language,
        verified, reply, shown_title, shown_text, incentivized, personal_data, reviewer, own_cells
    )::VARCHAR)) AS digest,
    -- What another row of the same review has too, though it may have another product or derived id.
    CASE
        WHEN NOT is_derived THEN md5_number_lower(json_array(review_id, title, text_md5)::VARCHAR)
        WHEN posted_at IS NOT NULL THEN md5_number_lower(json_array(
            product_id, epoch_us(posted_at), rating, CASE WHEN second(posted_at) = 0 OR posted_at::TIME >= TIME '23:59:59' THEN regexp_extract(text, '^[^.!?\n]*') END
        )::VARCHAR)
    END AS identity,
    personal_data IS NOT NULL AS has_details,
    reply_to,
    CASE WHEN is_long THEN md5_number_lower(text_md5) END AS text_hash,
    posted_at,
    own_split,
    group_id,
    product_title,
    category,
    len(photos)::INTEGER AS photos,
    len([photo FOR photo IN photos IF regexp_matches(photo, $url)])::INTEGER AS photo_urls,
    time_cell,
    rating_cell,
    [
        {'field': cell.field, 'cell': left(cell.cell, 40)}
        FOR cell IN [
            {'field': 'rating', 'cell': CASE WHEN rating IS NULL THEN written(rating_cell) END},
            {'field': 'posted_at', 'cell': CASE WHEN posted_at IS NULL THEN written(time_cell) END},
            {'field': 'votes', 'cell': CASE WHEN votes IS NULL THEN written(votes_cell) END},
            {'field': 'down_votes', 'cell': CASE WHEN down_votes IS NULL THEN written(down_votes_cell) END},
            {'field': 'label', 'cell': CASE WHEN label IS NULL THEN written(label_cell) END},
            {'field': 'split', 'cell': CASE WHEN own_split IS NULL THEN written(split_cell) END}
        ]
        IF cell.cell IS NOT NULL
    ] AS unreadable
FROM review_rows
WHERE problem IS NULL
UNION ALL BY NAME
SELECT
    file, row_number, ledger_bucket, row_hash, key, problem, '' AS product_id,
    -- A list of deletions may have ids alone.
    CASE WHEN problem = 'no product_id' AND withheld LIKE 'not published%' THEN review_id END AS review_id
FROM read_rows
WHERE problem IS NOT NULL;
