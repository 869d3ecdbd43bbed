-- Records that a migration has been applied.
INSERT INTO schema_migrations VALUES ($version, now() AT TIME ZONE 'UTC');
