-- What the guards found, and what a run was made from.

ALTER TABLE runs ADD COLUMN flags VARCHAR;
ALTER TABLE runs ADD COLUMN catalogue_id VARCHAR;
ALTER TABLE runs ADD COLUMN review_files_id VARCHAR;
ALTER TABLE runs ADD COLUMN settings_id VARCHAR;
ALTER TABLE runs ADD COLUMN sources_changed_at TIMESTAMP;
COMMENT ON COLUMN runs.flags IS 'What deserves a look, such as a drop in NDCG or a skipped guard, one on each line. NULL if nothing does.';
COMMENT ON COLUMN runs.catalogue_id IS 'A hash of the source files and of how they were read.';
COMMENT ON COLUMN runs.review_files_id IS 'A hash of the content of the review files alone.';
COMMENT ON COLUMN runs.settings_id IS 'A hash of the settings that shape the ranks and figures beyond the model.';
COMMENT ON COLUMN runs.sources_changed_at IS 'When the review files last changed or were written, UTC.';
COMMENT ON COLUMN runs.run_id IS 'The id of the Prefect flow run. In premise backfill, a colon and the date follow it.';
COMMENT ON COLUMN runs.is_backfill IS 'Ranked after its day, with later votes: by premise backfill, or when a later date was published already.';
