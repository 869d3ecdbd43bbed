-- Where each review of the touched products comes from. One that stands in its bucket as it is has a `former_row`.
-- Any other was read just now, or has a `twin`: an earlier row with the same content, under another id, split or group.
CREATE TABLE origins AS
WITH twins AS (SELECT product_id, digest, min(number) AS twin FROM former_reviews GROUP BY product_id, digest)
SELECT
    wanted.bucket, wanted.product_id, wanted.review_id, wanted.digest, wanted.split, wanted.group_id, file, row_number, key,
    place,
    former.row AS former_row,
    CASE WHEN former.row IS NULL THEN twin END AS twin,
    is_read IS NOT NULL AS is_read
FROM wanted
LEFT JOIN (SELECT file, row_number, true AS is_read FROM contents) USING (file, row_number)
LEFT JOIN twins USING (product_id, digest)
LEFT JOIN former_reviews AS former
    ON former.product_id = wanted.product_id
    AND former.review_id = wanted.review_id
    AND former.digest = wanted.digest
    AND former.bucket = wanted.bucket
    AND former.split IS NOT DISTINCT FROM wanted.split
    AND former.group_id IS NOT DISTINCT FROM wanted.group_id;
