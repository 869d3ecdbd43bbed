-- Parses each distinct rating once: the macros are slow, and a column has few distinct values.
CREATE TABLE parsed_cells AS
WITH ratings AS MATERIALIZED (
    SELECT cell, bare_rating_of(cell) AS bare_rating, stated_rating_of(cell) AS stated_rating
    FROM (SELECT DISTINCT rating_cell AS cell FROM cells)
)
SELECT cells.*, moment, day_first_at, month_first_at, bare_rating, stated_rating
FROM cells
LEFT JOIN times ON times.cell = time_cell
LEFT JOIN ratings ON ratings.cell = rating_cell;
