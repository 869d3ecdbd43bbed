CREATE MACRO with_kinds(rows) AS TABLE
SELECT *, coalesce(unfit LIKE 'not a review%', false) AS is_other, coalesce(unfit LIKE 'not published%', false) AS is_withdrawn
FROM query_table(rows);

-- The rows of the touched products.
CREATE TABLE listed AS FROM with_kinds('ledger_rows');

-- The rows of a review that a later file has under another product, or with an edit that derives another id.
CREATE TABLE outdated AS
WITH single AS (
    -- A file that lists a review under several variants says nothing of where it belongs.
    SELECT file, identity, min(product_id) AS product_id, min(review_id) AS review_id, min(posted_at) AS posted_at,
        bool_or(is_derived) AS is_derived, bool_or(is_withdrawn) AS is_withdrawn, bool_or(has_details) AS has_details,
        count(text_hash) > 0 AS is_long
    FROM (FROM listed UNION ALL BY NAME FROM with_kinds('foreign_rows') ANTI JOIN touched USING (product_id))
    WHERE identity IS NOT NULL AND NOT is_other AND len($names) > 1
    GROUP BY file, identity
    HAVING min(product_id) = max(product_id) AND min(review_id) = max(review_id)
),
pairs AS (
    SELECT
        old.*,
        new.file AS later_file,
        new.is_withdrawn AS is_withdrawn_later,
        old.is_long OR old.posted_at = new.posted_at AS is_telling,
        count(*) OVER (PARTITION BY old.file, old.product_id, new.file, new.product_id) AS shared_reviews
    FROM single AS old
    JOIN single AS new ON new.identity = old.identity AND new.file > old.file
    WHERE new.product_id <> old.product_id OR new.review_id <> old.review_id
),
own AS (SELECT file, product_id, review_id FROM listed SEMI JOIN pairs USING (product_id)),
sizes AS (SELECT file, product_id, count(*) AS reviews FROM own GROUP BY ALL),
listed_again AS (
    SELECT DISTINCT old.file, product_id, new.file AS later_file, true AS is_listed_again
    FROM own AS old JOIN own AS new USING (product_id, review_id)
)
SELECT file, identity, max(later_file) AS later_file
FROM pairs
JOIN sizes USING (file, product_id)
LEFT JOIN listed_again USING (file, product_id, later_file)
WHERE CASE
    -- A day is shared by chance, and so is an opening. Not so a second, or an edit that takes personal details out.
    WHEN is_derived THEN (second(posted_at) > 0 AND posted_at::TIME < TIME '23:59:59') OR has_details
    -- Variants that each have a file share most of their reviews.
    ELSE is_withdrawn_later OR is_listed_again OR (is_telling AND 2 * shared_reviews <= reviews)
END
GROUP BY file, identity;
