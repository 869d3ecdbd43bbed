-- Scratch tables for the new rows of some buckets.

-- The rows of the review files that no ledger knows.
CREATE TABLE read_rows (
    file INTEGER,              -- the file's place in name order
    row_number BIGINT,         -- the row's place in its file
    ledger_bucket INTEGER,
    problem VARCHAR,           -- why it is no review at all
    row_hash BLOB,             -- over every source column
    key BLOB,                  -- likewise, and over how the row was read
    text_md5 VARCHAR,
    is_long BOOLEAN,           -- shorter texts are equal by chance
    product_id VARCHAR,
    review_id VARCHAR,
    title VARCHAR,             -- These six are as review_texts.py describes them.
    text VARCHAR,
    shown_title VARCHAR,
    shown_text VARCHAR,
    written_title VARCHAR,
    written_text VARCHAR,
    is_empty BOOLEAN,
    photos VARCHAR[],
    category VARCHAR,
    product_title VARCHAR,
    group_id VARCHAR,
    language VARCHAR,          -- as written
    verified BOOLEAN,
    incentivized BOOLEAN,
    personal_data VARCHAR,     -- the kinds of details that were masked
    reviewer UBIGINT,          -- a keyed hash
    own_cells VARCHAR,         -- of signals.columns
    reply VARCHAR,
    withheld VARCHAR,          -- why it is no review, or may not be shown
    reply_to VARCHAR,          -- the id of the review that it answers
    machine_time TIMESTAMP,
    zoned_cell VARCHAR,        -- the time as written, if it may_be_corrected
    -- The rest are as written. Each distinct one is parsed once.
    time_cell VARCHAR,         -- only if it is no machine_time
    rating_cell VARCHAR,
    votes_cell VARCHAR,
    down_votes_cell VARCHAR,
    total_votes_cell VARCHAR,
    label_cell VARCHAR,
    split_cell VARCHAR,
    photos_cell VARCHAR
);

-- The shop's own columns of every review row, when an export asks for them.
CREATE TABLE own_cells (file INTEGER, row_number BIGINT, cells VARCHAR[]);

-- The times that corrected_times.sql has read.
CREATE TABLE corrections (zoned_cell VARCHAR, corrected_time TIMESTAMP);
