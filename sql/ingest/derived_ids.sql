-- How many kept reviews have an id that their source lacks.
SELECT count(*)
FROM verdicts
JOIN read_rows USING (file, row_number)
WHERE reason IS NULL AND (read_rows.review_id IS NULL OR is_renamed);
