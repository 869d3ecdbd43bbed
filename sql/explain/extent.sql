-- How many reviews there are, and over how many row ids they lie.
SELECT count(*), coalesce(1 + max(rowid), 0) FROM reviews;
