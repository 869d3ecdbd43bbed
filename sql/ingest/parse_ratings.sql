-- Parses each distinct cell once: the macros are slow, and a column has few distinct values.
CREATE TABLE ratings AS
SELECT cell, bare_rating_of(cell) AS bare_rating, stated_rating_of(cell) AS stated_rating
FROM (SELECT DISTINCT rating_cell AS cell FROM cells);
