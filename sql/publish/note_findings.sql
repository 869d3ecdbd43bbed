-- Notes the flags and the evidence of alerts that the greatest date is the first to have.
DELETE FROM stored_findings
WHERE (product_id, review_id) NOT IN (SELECT (product_id, review_id) FROM reviews SEMI JOIN stored_findings USING (product_id, review_id))
    OR (finding NOT IN ('safety', 'rising') AND (product_id, review_id, finding) NOT IN (SELECT (product_id, review_id, flag) FROM review_flags));

INSERT INTO stored_findings
SELECT DISTINCT product_id, review_id, flag, as_of, timezone('UTC', now()), true
FROM review_flags
ANTI JOIN (SELECT product_id, review_id, finding AS flag FROM stored_findings) USING (product_id, review_id, flag);
