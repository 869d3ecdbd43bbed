-- Rows by the first words of their reason. Kept rows have none.
SELECT split_part(reason, ':', 1) AS reason, count(*) AS rows FROM verdicts GROUP BY 1 ORDER BY 2 DESC, 1;
