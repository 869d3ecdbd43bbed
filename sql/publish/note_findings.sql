-- Notes the flags and the evidence of alerts that the greatest date is the first to have.
DELETE FROM stored_findings
WHERE (product_id, review_id) NOT IN (SELECT (product_id, review_id) FROM reviews SEMI JOIN stored_findings USING (product_id, review_id))
    OR (finding NOT IN ('safety', 'rising') AND (product_id, review_id, finding) NOT IN (SELECT (product_id, review_id, flag) FROM review_flags));

INSERT INTO stored_findings
SELECT DISTINCT product_id, review_id, flag, review_flags.as_of, found_at, true
FROM review_flags
CROSS JOIN tonight
ANTI JOIN (SELECT product_id, review_id, finding AS flag FROM stored_findings) USING (product_id, review_id, flag);

-- Evidence is news if its review is recent, or has just been added to a known product. Thus a first run, or a new
-- reader, reports no history. More evidence for a rise that is known by its label or by half of its reviews is none.
INSERT INTO stored_findings
WITH evidence AS (
    SELECT
        product_id,
        review_id,
        kind,
        as_of,
        found_on IS NULL AS is_unseen,
        coalesce(posted_at >= as_of - 30, false) OR (product_id, review_id) IN (SELECT (product_id, review_id) FROM arrivals) AS is_recent,
        kind = 'safety' OR (
            avg((found_on IS NULL)::INTEGER) OVER (PARTITION BY product_id, kind, label) > 0.5
            AND (product_id, label) NOT IN (SELECT (product_id, label) FROM earlier_rises)
        ) AS is_new_alert
    FROM complaint_alerts JOIN (SELECT product_id, review_id, posted_at FROM reviews) USING (product_id, review_id)
)
SELECT product_id, review_id, kind, as_of, found_at, bool_or(is_recent AND is_new_alert)
FROM evidence, tonight
WHERE is_unseen
GROUP BY ALL;
