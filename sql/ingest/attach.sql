-- Some rows add to a review: its other rows, as in an export with one for each photo, and the shop's replies.

-- The last row of a review stands for it, under the first one's id.
CREATE TABLE repeats AS
SELECT
    file, row_number, key, digest, photos, photo_urls,
    max(row_number) OVER review AS last_row,
    arg_min(verdicts.review_id, row_number) OVER review AS first_id,
    arg_min(is_renamed, row_number) OVER review AS is_first_renamed
FROM listed
JOIN verdicts USING (file, row_number, product_id)
SEMI JOIN (FROM verdicts WHERE is_renamed) USING (product_id)
WHERE reason IS NULL AND NOT is_derived
WINDOW review AS (PARTITION BY file, product_id, identity)
QUALIFY count(*) OVER review > 1;

UPDATE verdicts
SET
    review_id = first_id,
    is_renamed = is_first_renamed,
    reason = CASE WHEN repeats.row_number < last_row THEN 'another row of a review: joined to row ' || last_row END
FROM repeats
WHERE verdicts.file = repeats.file AND verdicts.row_number = repeats.row_number;

-- `file` and `row_number` are the review's.
CREATE TABLE attached AS
SELECT file, last_row AS row_number, file AS own_file, row_number AS own_row, key, digest, photos, photo_urls, false AS is_reply
FROM repeats
WHERE row_number < last_row
UNION ALL
SELECT review.file, review.row_number, reply.file, reply.row_number, key, digest, 0, 0, true
FROM listed AS reply
JOIN verdicts AS own USING (file, row_number)
JOIN verdicts AS review ON review.product_id = reply.product_id AND review.review_id = reply_to
WHERE own.reason LIKE 'not a review%' AND review.reason IS NULL;
