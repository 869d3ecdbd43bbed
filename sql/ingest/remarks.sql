-- The rows that deserve a word: those that are rejected or renamed, and those with a cell that could not be read.
CREATE TABLE kept AS
WITH added AS (
    SELECT file, row_number, string_agg(hex(digest), '' ORDER BY own_file, own_row) AS digests, sum(photos) AS photos, sum(photo_urls) AS photo_urls
    FROM attached
    GROUP BY file, row_number
)
SELECT
    listed.* REPLACE (
        verdicts.review_id AS review_id,
        coalesce(unhex(md5(hex(digest) || digests)), digest) AS digest,
        listed.photos + coalesce(added.photos, 0) AS photos,
        listed.photo_urls + coalesce(added.photo_urls, 0) AS photo_urls
    ),
    is_renamed
FROM listed
JOIN verdicts USING (file, row_number)
LEFT JOIN added USING (file, row_number)
WHERE reason IS NULL;

CREATE TABLE remarks AS
SELECT 0 AS bucket, $names[file + 1] AS source, row_number, product_id, kind, detail
FROM (
    SELECT file, row_number, product_id, 'rejected' AS kind, reason AS detail FROM verdicts WHERE reason IS NOT NULL
    UNION ALL
    SELECT file, row_number, product_id, 'renamed', NULL FROM kept WHERE is_renamed
    UNION ALL
    SELECT file, row_number, product_id, unnest(unreadable, recursive := true) FROM kept
);
