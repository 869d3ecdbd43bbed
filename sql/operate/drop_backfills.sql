-- Every backfilled date but the one that top_reviews shows.
DELETE FROM runs WHERE is_backfill AND as_of < (SELECT max(as_of) FROM runs);
