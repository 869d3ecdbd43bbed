-- The keys of the rows that are needed and were not read, such as one that a deleted file had superseded.
WITH new AS (FROM origins WHERE former_row IS NULL AND twin IS NULL)
SELECT key FROM new WHERE NOT is_read
UNION ALL
SELECT attached.key
FROM attached
SEMI JOIN new USING (file, row_number)
ANTI JOIN read_rows ON read_rows.file = own_file AND read_rows.row_number = own_row;
