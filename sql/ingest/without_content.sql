-- The sources and keys of the rows that are needed and were not read, such as one that a deleted file had superseded.
WITH new AS (FROM origins WHERE former_row IS NULL AND twin IS NULL)
SELECT file, key FROM new WHERE NOT is_read
UNION ALL
SELECT own_file, attached.key
FROM attached
SEMI JOIN new USING (file, row_number)
ANTI JOIN contents ON contents.file = own_file AND contents.row_number = own_row;
