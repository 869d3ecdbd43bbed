-- In MySQL: a table's comment. Under sql_mode=ANSI, SHOW CREATE TABLE leaves it out.
SELECT table_comment FROM information_schema.tables WHERE table_schema = coalesce(:schema, database()) AND table_name = :name
