-- A sample of a column's cells, read as votes.
SELECT votes_of(cell) FROM unnest($cells) AS sample(cell);
