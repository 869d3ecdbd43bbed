-- Some reviews of the changed products, as they are now.
INSERT INTO rows_now
WITH worded AS (
    SELECT *, document_of(coalesce(shown_title, title), coalesce(shown_text, text)) AS document FROM incoming
)
SELECT worded.product_id, worded.review_id, worded.rating, worded.posted_at, md5(document), CASE WHEN wording IS NULL THEN document END
FROM worded
LEFT JOIN rows_before
    ON worded.product_id = rows_before.product_id
    AND worded.review_id = rows_before.review_id
    AND md5(document) = wording
    AND worded.rating IS NOT DISTINCT FROM rows_before.rating
    AND worded.posted_at IS NOT DISTINCT FROM rows_before.posted_at;
