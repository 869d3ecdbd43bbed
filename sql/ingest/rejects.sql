-- The rows that are not ranked.
SELECT $names[file + 1] AS source, row_number, reason
FROM verdicts
WHERE reason IS NOT NULL
ORDER BY file, row_number;
