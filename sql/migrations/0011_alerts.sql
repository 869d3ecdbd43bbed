-- Alerts, the dates on which flags and alerts were first seen, and topics' labels in further languages.

CREATE TABLE stored_alerts (
    version BIGINT NOT NULL,
    product_id VARCHAR NOT NULL,
    kind VARCHAR NOT NULL,
    label VARCHAR NOT NULL,
    review_id VARCHAR NOT NULL,
    quote VARCHAR NOT NULL,
    chance DOUBLE
);
COMMENT ON TABLE stored_alerts IS 'Internal. The rows of complaint_alerts by version, with the rises that may yet be chance.';
COMMENT ON COLUMN stored_alerts.version IS 'The version.';
COMMENT ON COLUMN stored_alerts.product_id IS 'As in complaint_alerts.';
COMMENT ON COLUMN stored_alerts.kind IS 'As in complaint_alerts.';
COMMENT ON COLUMN stored_alerts.label IS 'As in complaint_alerts.';
COMMENT ON COLUMN stored_alerts.review_id IS 'As in complaint_alerts.';
COMMENT ON COLUMN stored_alerts.quote IS 'As in complaint_alerts.';
COMMENT ON COLUMN stored_alerts.chance IS 'As in complaint_alerts.';

CREATE TABLE stored_rises (version BIGINT NOT NULL, product_id VARCHAR NOT NULL, chance DOUBLE NOT NULL);
COMMENT ON TABLE stored_rises IS 'Internal. A product whose latest complaints were tested for a rise.';
COMMENT ON COLUMN stored_rises.version IS 'The version.';
COMMENT ON COLUMN stored_rises.product_id IS 'The product.';
COMMENT ON COLUMN stored_rises.chance IS 'The p-value of its steepest rise.';

CREATE TABLE stored_checks (version BIGINT NOT NULL, product_id VARCHAR NOT NULL, key BLOB NOT NULL, vector BLOB NOT NULL);
COMMENT ON TABLE stored_checks IS 'Internal. A quote that the encoder has checked, so that the next night need not.';
COMMENT ON COLUMN stored_checks.version IS 'The version.';
COMMENT ON COLUMN stored_checks.product_id IS 'The product.';
COMMENT ON COLUMN stored_checks.key IS 'A hash of the quote and the reader.';
COMMENT ON COLUMN stored_checks.vector IS 'The quote''s vector.';

CREATE TABLE stored_findings (
    product_id VARCHAR NOT NULL,
    review_id VARCHAR NOT NULL,
    finding VARCHAR NOT NULL,
    found_on DATE NOT NULL,
    found_at TIMESTAMP NOT NULL,
    is_news BOOLEAN NOT NULL
);
COMMENT ON TABLE stored_findings IS 'Internal. When a review was first flagged, or first was evidence for an alert.';
COMMENT ON COLUMN stored_findings.product_id IS 'The product.';
COMMENT ON COLUMN stored_findings.review_id IS 'The review.';
COMMENT ON COLUMN stored_findings.finding IS 'A flag of review_flags, or a kind of complaint_alerts.';
COMMENT ON COLUMN stored_findings.found_on IS 'The date of the ranking that found it.';
COMMENT ON COLUMN stored_findings.found_at IS 'When that was published, in UTC.';
COMMENT ON COLUMN stored_findings.is_news IS 'False for what was history when it was found, or only added to a known alert.';
INSERT INTO stored_findings
SELECT DISTINCT product_id, review_id, flag, as_of, finished_at, false
FROM review_flags JOIN (SELECT run_id, finished_at FROM runs) USING (run_id);

CREATE VIEW complaint_alerts AS
WITH tested AS (
    SELECT chance, row_number() OVER (ORDER BY chance) / count(*) OVER () AS share
    FROM stored_runs JOIN stored_rises USING (version)
    WHERE is_quoted
)
SELECT
    as_of,
    run_id,
    alerts.product_id,
    kind,
    label,
    alerts.review_id,
    quote,
    chance,
    found_on,
    coalesce(is_news AND found_on = as_of, false) AS is_new
FROM runs
JOIN stored_runs USING (run_id)
JOIN stored_alerts AS alerts USING (version)
LEFT JOIN stored_findings AS found
    ON found.product_id = alerts.product_id AND found.review_id = alerts.review_id AND found.finding = alerts.kind
-- Benjamini and Hochberg's procedure, at a false discovery rate of a tenth.
WHERE is_quoted AND (kind = 'safety' OR chance <= (SELECT max(chance) FROM tested WHERE chance <= 0.1 * share));
COMMENT ON VIEW complaint_alerts IS 'A passage that is evidence of a hazard or of a rising complaint, on the greatest date.';
COMMENT ON COLUMN complaint_alerts.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN complaint_alerts.run_id IS 'The run that published it.';
COMMENT ON COLUMN complaint_alerts.product_id IS 'The product.';
COMMENT ON COLUMN complaint_alerts.kind IS 'safety or rising.';
COMMENT ON COLUMN complaint_alerts.label IS 'The kind of hazard, or the reviewers'' word for what is rising. An alert is a product, a kind and a label.';
COMMENT ON COLUMN complaint_alerts.review_id IS 'The review.';
COMMENT ON COLUMN complaint_alerts.quote IS 'The passage, exactly as it stands in the title or the text.';
COMMENT ON COLUMN complaint_alerts.chance IS 'For a rise, its p-value among all of the product''s complaints. NULL for a hazard.';
COMMENT ON COLUMN complaint_alerts.found_on IS 'The date of the first ranking that had this review as such evidence.';
COMMENT ON COLUMN complaint_alerts.is_new IS 'It was found on this date, and is news: the notification blocks are told of it.';

CREATE TABLE stored_labels (
    version BIGINT NOT NULL,
    product_id VARCHAR NOT NULL,
    topic_id VARCHAR NOT NULL,
    language VARCHAR NOT NULL,
    label VARCHAR NOT NULL
);
COMMENT ON TABLE stored_labels IS 'Internal. The rows of topic_labels, by version.';
COMMENT ON COLUMN stored_labels.version IS 'The version.';
COMMENT ON COLUMN stored_labels.product_id IS 'As in topic_labels.';
COMMENT ON COLUMN stored_labels.topic_id IS 'As in topic_labels.';
COMMENT ON COLUMN stored_labels.language IS 'As in topic_labels.';
COMMENT ON COLUMN stored_labels.label IS 'As in topic_labels.';

CREATE VIEW topic_labels AS
SELECT as_of, run_id, product_id, topic_id, language, label
FROM runs JOIN stored_runs USING (run_id) JOIN stored_labels USING (version)
WHERE is_quoted;
COMMENT ON VIEW topic_labels IS 'A topic''s label on a product''s page in one language, where that differs from topics.label.';
COMMENT ON COLUMN topic_labels.as_of IS 'The date of the ranking.';
COMMENT ON COLUMN topic_labels.run_id IS 'The run that published it.';
COMMENT ON COLUMN topic_labels.product_id IS 'The product.';
COMMENT ON COLUMN topic_labels.topic_id IS 'The topic.';
COMMENT ON COLUMN topic_labels.language IS 'As in reviews.language.';
COMMENT ON COLUMN topic_labels.label IS 'What the product''s reviewers call it in that language.';

COMMENT ON COLUMN topics.label IS 'What this product''s reviewers call it, in their commonest language, or the shop''s name from topics.csv.';
COMMENT ON COLUMN topics.is_sample IS 'False: all reviews are counted. In a ranking from before format 11, true if only the latest were.';
COMMENT ON COLUMN review_topics.quote IS 'The passage, or its clause if it has two verdicts, exactly as it stands in the title or the text.';
