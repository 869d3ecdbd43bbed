-- Adds the shop's own columns of one batch of review rows.
INSERT INTO own_cells SELECT $file, row_number, list_value(*COLUMNS('^own_\d+$')) FROM batch;
