-- Evenly spread texts from one stretch of the table. Its bounds spare DuckDB the reading of the rest.
SELECT left(text, 2000) FROM reviews WHERE rowid >= $start AND rowid < $end AND rowid % $apart = 0 AND text IS NOT NULL;
