-- What the dates and ratings of each bucket's rows may mean. Each file's conventions decide.
SELECT DISTINCT * EXCLUDE (file, first_row, rows) FROM parsed_cells;
