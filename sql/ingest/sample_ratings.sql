-- A sample of a column's cells, read as ratings. Zero counts, since it can be a thumb down.
SELECT coalesce(stated_rating_of(cell), CASE WHEN number_of(cell) BETWEEN 0 AND 100 THEN number_of(cell) END)
FROM unnest($cells) AS sample(cell);
