-- Fails if the file has no warehouse in it yet.
SELECT max(version) FROM schema_migrations;
