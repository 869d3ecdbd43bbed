-- A run for an earlier date can remove a review that the greatest date quotes. The quotes go with it.
CREATE TEMPORARY TABLE gone AS
FROM (
    SELECT version, product_id, review_id FROM stored_reasons
    UNION SELECT version, product_id, review_id FROM stored_flags
    UNION SELECT version, product_id, review_id FROM stored_quotes
    UNION SELECT version, product_id, review_id FROM stored_alerts
    UNION SELECT version, product_id, review_id FROM stored_excerpts
)
ANTI JOIN reviews USING (product_id, review_id);

UPDATE stored_versions SET basis = NULL WHERE version IN (SELECT version FROM gone);
DELETE FROM stored_reasons WHERE (product_id, review_id) IN (SELECT (product_id, review_id) FROM gone);
DELETE FROM stored_flags WHERE (product_id, review_id) IN (SELECT (product_id, review_id) FROM gone);
DELETE FROM stored_quotes WHERE (product_id, review_id) IN (SELECT (product_id, review_id) FROM gone);
DELETE FROM stored_highlights WHERE (product_id, review_id) IN (SELECT (product_id, review_id) FROM gone);
DELETE FROM stored_alerts WHERE (product_id, review_id) IN (SELECT (product_id, review_id) FROM gone);
DELETE FROM stored_excerpts WHERE (product_id, review_id) IN (SELECT (product_id, review_id) FROM gone);
DELETE FROM stored_checks WHERE product_id IN (SELECT product_id FROM gone);
