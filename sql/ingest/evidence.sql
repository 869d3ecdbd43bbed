-- For each file, the first row with each kind of numeric date, and how high its bare ratings go.
WITH seen AS (FROM parsed_rows WHERE problem IS NULL)
SELECT
    file,
    min(row_number) FILTER (day_first_at IS NOT NULL AND month_first_at IS NULL) AS "day-first",
    min(row_number) FILTER (month_first_at IS NOT NULL AND day_first_at IS NULL) AS "month-first",
    min(row_number) FILTER (day_first_at <> month_first_at) AS ambiguous,
    count(bare_rating) AS ratings,
    count(*) FILTER (bare_rating > 5 AND bare_rating <= 100) AS above_5,
    count(*) FILTER (bare_rating > 10 AND bare_rating <= 100) AS above_10,
    -- Tripadvisor counts 10 to 50. On a scale of 100, five stars would give only multiples of 20.
    max(bare_rating) <= 50 AND bool_and(bare_rating % 5 = 0) AND bool_or(bare_rating % 20 = 10) AS in_tens,
    min(bare_rating) = 1 AND max(bare_rating) = 1 AND bool_or(is_zero(rating_cell)) AND count(stated_rating) = 0 AS in_thumbs
FROM (SELECT DISTINCT file FROM read_rows)
LEFT JOIN seen USING (file)
GROUP BY file
ORDER BY file;
