-- For each changed file, the first row with each kind of numeric date, and how high its bare ratings go.
SELECT
    file,
    min(first_row) FILTER (day_first_at IS NOT NULL AND month_first_at IS NULL) AS "day-first",
    min(first_row) FILTER (month_first_at IS NOT NULL AND day_first_at IS NULL) AS "month-first",
    min(first_row) FILTER (day_first_at <> month_first_at) AS ambiguous,
    coalesce(sum(rows) FILTER (bare_rating IS NOT NULL), 0)::BIGINT AS ratings,
    coalesce(sum(rows) FILTER (bare_rating > 5 AND bare_rating <= 100), 0)::BIGINT AS above_5,
    coalesce(sum(rows) FILTER (bare_rating > 10 AND bare_rating <= 100), 0)::BIGINT AS above_10,
    coalesce(sum(rows) FILTER (bare_rating = 1), 0)::BIGINT AS ones,
    coalesce(sum(rows) FILTER (is_zero(rating_cell)), 0)::BIGINT AS zeros,
    coalesce(sum(rows) FILTER (bare_rating <= 50 AND bare_rating % 5 = 0), 0)::BIGINT AS fives_to_50,
    coalesce(sum(rows) FILTER (bare_rating % 20 = 10), 0)::BIGINT AS odd_tens,
    count(stated_rating) AS stated,
    max(bare_rating) AS highest
FROM unnest($files::INTEGER[]) AS changed(file)
LEFT JOIN parsed_cells USING (file)
GROUP BY file;
