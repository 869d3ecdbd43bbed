-- Notes the dates and ratings of some rows, as they are written.
INSERT INTO cells
SELECT $file, time_cell, rating_cell, min(row_number), count(*)
FROM batch
WHERE problem IS NULL
GROUP BY time_cell, rating_cell;
