-- How some rows of the changed files write their dates and ratings.
CREATE TABLE cells (file INTEGER, ledger_bucket INTEGER, time_cell VARCHAR, rating_cell VARCHAR, first_row BIGINT, rows BIGINT);

-- The dates that parse_times.sql has read: in the only way, or else in both.
CREATE TABLE times (cell VARCHAR, moment TIMESTAMP, day_first_at TIMESTAMP, month_first_at TIMESTAMP);
