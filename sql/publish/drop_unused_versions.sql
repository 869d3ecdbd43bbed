-- Removes the versions that no date uses. Those that the greatest date does not use lose what quotes a review.
CREATE OR REPLACE TEMPORARY TABLE unquoted AS
SELECT version FROM stored_versions WHERE has_quotes AND version NOT IN (SELECT version FROM stored_runs WHERE is_quoted);

UPDATE stored_versions SET has_quotes = false WHERE version IN (FROM unquoted);
DELETE FROM stored_flags WHERE version IN (FROM unquoted);
DELETE FROM stored_reasons WHERE version IN (FROM unquoted);
DELETE FROM stored_topics WHERE version IN (FROM unquoted);
DELETE FROM stored_quotes WHERE version IN (FROM unquoted);
DELETE FROM stored_highlights WHERE version IN (FROM unquoted);
DELETE FROM stored_excerpts WHERE version IN (FROM unquoted);
DELETE FROM stored_labels WHERE version IN (FROM unquoted);
DELETE FROM stored_alerts WHERE version IN (FROM unquoted);
DELETE FROM stored_rises WHERE version IN (FROM unquoted);
DELETE FROM stored_checks WHERE version IN (FROM unquoted);

CREATE OR REPLACE TEMPORARY TABLE unused AS SELECT version FROM stored_versions ANTI JOIN stored_runs USING (version);

DELETE FROM stored_versions WHERE version IN (FROM unused);
DELETE FROM stored_ranks WHERE version IN (FROM unused);
DELETE FROM stored_places WHERE version IN (FROM unused);
DELETE FROM stored_stars WHERE version IN (FROM unused);
DELETE FROM stored_metrics WHERE version IN (FROM unused);
