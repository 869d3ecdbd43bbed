-- What the sources have and lack, then their rejects and photos by kind.
WITH counted AS (
    SELECT
        count(*) AS total, count_if(votes > 0) AS "with a helpful vote", count(rating) AS "with a rating",
        count(posted_at) AS "with a date"
    FROM reviews
),
kinds AS (
    SELECT 'Reviews' AS topic, kind, count, total FROM (UNPIVOT counted ON COLUMNS(* EXCLUDE (total)) INTO NAME kind VALUE count)
    UNION ALL
    SELECT 'Products', 'with a description', count(description), count(*) FROM products
    UNION ALL
    SELECT 'Rows rejected', split_part(reason, ':', 1), count(*), any_value(rows_read)
    FROM rejects JOIN runs USING (run_id) WHERE run_id = $run_id GROUP BY split_part(reason, ':', 1)
    UNION ALL
    SELECT 'Photos', status, count(*), sum(count(*)) OVER () FROM photos GROUP BY status
)
SELECT topic, kind, count::BIGINT AS count, count / greatest(total, 1) AS share
FROM kinds
ORDER BY list_position(['Reviews', 'Products', 'Rows rejected', 'Photos'], topic), count DESC, kind;
