-- A sample of a column's cells, read as dates.
SELECT coalesce(corrected_time_of(cell), machine_time_of(cell), written_time_of(cell), day_first(cell), month_first(cell))
FROM unnest($cells) AS sample(cell);
