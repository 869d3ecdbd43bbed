-- Notes the dates and ratings of some rows, as they are written.
INSERT INTO cells
SELECT $file, ledger_bucket, time_cell, rating_cell, min(row_number), count(*)
FROM batch
WHERE problem IS NULL
GROUP BY ledger_bucket, time_cell, rating_cell;
