-- Takes the quotes of hidden reviews out of the rankings that were made before they were hidden.
CREATE OR REPLACE TEMPORARY TABLE hidden_quotes AS
SELECT version, product_id, review_id
FROM (
    SELECT version, product_id, review_id FROM stored_quotes
    UNION ALL SELECT version, product_id, review_id FROM stored_alerts
    UNION ALL SELECT version, product_id, review_id FROM stored_excerpts
)
SEMI JOIN (FROM review_overrides WHERE action = 'hide') USING (product_id, review_id);

UPDATE stored_versions SET basis = NULL WHERE version IN (SELECT version FROM hidden_quotes);
DELETE FROM stored_quotes USING hidden_quotes AS hidden
WHERE stored_quotes.product_id = hidden.product_id AND stored_quotes.review_id = hidden.review_id;
DELETE FROM stored_highlights USING hidden_quotes AS hidden
WHERE stored_highlights.product_id = hidden.product_id AND stored_highlights.review_id = hidden.review_id;
DELETE FROM stored_excerpts USING hidden_quotes AS hidden
WHERE stored_excerpts.product_id = hidden.product_id AND stored_excerpts.review_id = hidden.review_id;
DELETE FROM stored_alerts USING hidden_quotes AS hidden
WHERE stored_alerts.product_id = hidden.product_id AND stored_alerts.review_id = hidden.review_id;
DELETE FROM stored_checks WHERE product_id IN (SELECT product_id FROM hidden_quotes);
