-- A sample of a column's cells, read as words of moderation. A bare number could mean anything.
SELECT CASE WHEN truth_of(cell) IS NULL THEN publication_of(cell) END FROM unnest($cells) AS sample(cell);
